"""A corpus in which each word is a pitch, so that a small model learns it in seconds."""

from pathlib import Path

import numpy as np
import soundfile

from speechner.annotation.tokens import from_text
from speechner.audio.reading import SAMPLE_RATE
from speechner.corpora.manifest import Utterance

_PITCHES = {"a": 300, "b": 900, "c": 2000, "d": 4500}
WORD_SECONDS = 0.25
_SOUNDED_SHARE = 0.6


def write_tones(path: Path, clips: int, words: int, seed: int) -> list[Utterance]:
    """One recording, cut into clips of so many words each."""
    random = np.random.default_rng(seed)
    times = np.arange(round(WORD_SECONDS * SAMPLE_RATE)) / SAMPLE_RATE
    sounded = times < _SOUNDED_SHARE * WORD_SECONDS
    sounds = {word: 0.3 * np.sin(2 * np.pi * pitch * times) * sounded for word, pitch in _PITCHES.items()}
    texts = random.choice(list(_PITCHES), (clips, words)).tolist()
    samples = np.concatenate([sounds[word] for text in texts for word in text])
    soundfile.write(path, samples + random.normal(0, 0.003, len(samples)), SAMPLE_RATE)
    seconds = words * WORD_SECONDS
    return [
        Utterance(f"{path.stem}-{rank}", from_text(" ".join(text)), path, rank * seconds, seconds)
        for rank, text in enumerate(texts)
    ]
