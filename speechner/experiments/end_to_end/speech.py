"""Sentences spoken by espeak-ng, with noise and at times in the telephone's band."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from speechner.audio.reading import SAMPLE_RATE
from speechner.corpora.manifest import Utterance
from speechner.experiments.synthetic.recipe import sayable
from speechner.experiments.synthetic.speaking import spoken
from speechner.progress import progress_bar
from speechner.storage.atomic import atomic_file
from speechner.storage.digests import digest_of

_TELEPHONE_SHARE = 0.3
_TELEPHONE_BAND = signal.butter(6, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos")
_SIGNAL_TO_NOISE_DECIBELS = (15, 40)
# Parakeet understands little of espeak-ng at its usual speed.
_WORDS_PER_MINUTE = (115, 160)
# Short sentences are spoken last, since the padding of each clip costs as much to hear as its speech.
_SHORT_WORDS = 10
_PEAK = 0.7
_SENTENCES_AT_ONCE = 16


def with_speech(
    lines: Sequence[Utterance], hours: float, voices: Sequence[str], folder: Path, jobs: int
) -> list[Utterance]:
    """The lines, of which enough to last `hours` are spoken. A clip that is already in `folder` is kept."""
    waiting = sayable(
        sorted(lines, key=lambda line: (len(line.words) < _SHORT_WORDS, digest_of(["speech", line.id])))
    )
    said: dict[str, Utterance] = {}
    missing = 3600 * hours
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool, progress_bar("speaking", math.ceil(missing)) as advance:
        while missing > 0 and (
            batch := [line for _, line in zip(range(_SENTENCES_AT_ONCE), waiting, strict=False)]
        ):
            for line in pool.map(partial(_said, voices=voices, folder=folder), batch):
                if missing > 0:
                    said[line.id] = line
                    missing -= line.duration or 0.0
                    advance(line.duration or 0.0)
    return [said.get(line.id, line) for line in lines]


def _said(line: Utterance, voices: Sequence[str], folder: Path) -> Utterance:
    name = digest_of([line.id, line.text, voices])
    random, path = np.random.default_rng(int(name, 16)), folder / f"{name}.flac"
    voice = str(random.choice(voices))
    if not path.exists():
        samples = _degraded(spoken(line, voice, random, folder / f".{name}.wav", _WORDS_PER_MINUTE), random)
        with atomic_file(path) as staging:
            soundfile.write(staging, samples, SAMPLE_RATE, format="FLAC")
    return replace(line, audio=path, duration=soundfile.info(path).duration, speaker=voice)


def _degraded(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    # The pole takes the noise from white to a low rumble.
    noise = signal.lfilter([1], [1, -random.uniform(0, 0.98)], random.standard_normal(len(samples)))
    level = samples.std() * 10 ** (-random.uniform(*_SIGNAL_TO_NOISE_DECIBELS) / 20)
    noisy = samples + level / noise.std() * noise
    if random.random() < _TELEPHONE_SHARE:
        noisy = signal.sosfilt(_TELEPHONE_BAND, noisy)
    return _PEAK * noisy / (np.abs(noisy).max() + 1e-9)
