"""A tiny corpus in AN4's layout, in which each letter is a pitch. A small model learns it in seconds."""

import numpy as np
from speech import noise, tone, write_wav

from speechner.acoustic.settings import acoustic_settings

PITCHES = dict(zip("abcoentwg", (300, 1900, 4600, 600, 1400, 3400, 950, 2550, 6000), strict=True))
WORDS_BY_PREFIX = {"cen1": ["a", "b", "c"], "cen6": ["one", "two"], "an1": ["go"]}
TINY = {
    "features": {"mel_bands": 24, "padding_seconds": 0.2},
    "network": {"channels": 8, "layers": 1, "width": 48, "dropout": 0.05, "strides": [[2, 2], [2, 2]]},
    "augment": {"speed": 0.03, "frequency_masks": 0, "time_mask_seconds": 0.02},
    "training": {"batch_seconds": 5.0, "learning_rate": 0.015, "precision": "float32"},
}
OVERRIDES = [f"--set={table}.{key}={value}" for table, keys in TINY.items() for key, value in keys.items()]


def tiny_settings(**training):
    return acoustic_settings("small", TINY, {"training": training})


def say(words):
    pause = np.zeros(1280, np.float32)
    parts = [part for word in words for part in (*(tone(0.12, PITCHES[letter]) for letter in word), pause)]
    samples = np.concatenate([pause, *parts])
    return samples + noise(len(samples) / 16000, 0.003)


def write_corpus(folder, speakers=(24, 4)):
    random = np.random.default_rng(0)
    (folder / "etc").mkdir(parents=True)
    for split, count in zip(("train", "test"), speakers, strict=True):
        lines = []
        for speaker in (f"{split}{number}" for number in range(count)):
            (folder / "wav" / speaker).mkdir(parents=True)
            for prefix, vocabulary in WORDS_BY_PREFIX.items():
                words = random.choice(vocabulary, 1 if prefix == "an1" else random.integers(2, 4)).tolist()
                write_wav(folder / "wav" / speaker / f"{prefix}-{speaker}-b.wav", say(words))
                lines.append(f"<s> {' '.join(words).upper()} </s> ({prefix}-{speaker}-b)\n")
        (folder / "etc" / f"an4_{split}.transcription").write_text("".join(lines))
    return folder
