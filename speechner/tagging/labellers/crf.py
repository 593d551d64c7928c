"""The feature CRF of Caubrière et al. (2020), section 3.2, on CRFsuite."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal
from zlib import crc32

import pycrfsuite
from pydantic import Field, PositiveInt

from speechner.settings import Settings
from speechner.storage.model_folder import reading_model, writing_model
from speechner.tagging.labellers.labeller import LABELLED_AT_ONCE, Labelled, Labelling, Sentence

KIND = "crf"
_WEIGHTS = "weights.crfsuite"
_WINDOW = range(-2, 3)
_AFFIX_LENGTHS = (1, 2, 3, 4)
_LONGEST_COUNTED = 12
# CRFsuite's own search for a learning rate would take longer than the training.
_QUICK_CALIBRATION = {"calibration.samples": 300, "calibration.candidates": 3, "calibration.max_trials": 6}


class CrfSettings(Settings):
    # Stochastic gradient descent needs some 6 iterations where L-BFGS needs 40. It has no `l1`, and its
    # order of sentences cannot be seeded.
    optimiser: Literal["lbfgs", "sgd"] = "lbfgs"
    l1: float = Field(default=0.05, ge=0)
    l2: float = Field(default=0.1, ge=0)
    iterations: PositiveInt = 100
    # Not in the paper: the sentence's length and first word, and the word's distance to both ends.
    # They tell a zip code from a telephone number, which look alike through a window.
    sentence_features: bool = True
    # For `1pass-crf`, whose cost grows with the square of its tags. Rarer tags lose their lower levels.
    max_joined_tags: PositiveInt = 250
    # For `binary-crf`, which reads its training set once per label: it takes only the first so many lines.
    max_binary_lines: PositiveInt | None = None


@lru_cache(2**15)
def _word_features(word: str, step: int) -> list[str]:
    lower = word.lower()
    tests = {
        "capital": word[0].isupper(),
        "capitals": word.isupper(),
        "digit": any(map(str.isdigit, word)),
        "symbol": not word.isalnum(),
        "letter": len(word) == 1,
    }
    lengths = [length for length in _AFFIX_LENGTHS if length < len(lower)]
    features = [
        f"word={lower}",
        *(f"prefix={lower[:length]}" for length in lengths),
        *(f"suffix={lower[-length:]}" for length in lengths),
        *(name for name, holds in tests.items() if holds),
    ]
    return [f"{step}:{feature}" for feature in features]


def _features(sentence: Sentence, sentence_features: bool) -> Iterator[list[str]]:
    count = len(sentence.words)

    def word(index: int) -> str:
        return sentence.words[index].lower() if 0 <= index < count else ""

    for index in range(count):
        features = ["bias"]
        for step in _WINDOW:
            if 0 <= (at := index + step) < count:
                features += _word_features(sentence.words[at], step)
                features += (f"{step}:level{level}={tags[at]}" for level, tags in enumerate(sentence.above))
            else:
                features.append(f"{step}:edge")
        features += (f"{step}:pair={word(index + step)} {word(index + step + 1)}" for step in _WINDOW[:-1])
        features += (f"under{level}={tags[index]} {word(index)}" for level, tags in enumerate(sentence.above))
        if sentence_features:
            length, before, after = (
                min(size, _LONGEST_COUNTED) for size in (count, index, count - 1 - index)
            )
            features += (f"length={length}", f"before={before}", f"after={after}", f"first={word(0)}")
        yield features


# The binary tagger's labellers all read the same sentences in turn.
@lru_cache(LABELLED_AT_ONCE)
def _items(sentence: Sentence, sentence_features: bool) -> pycrfsuite.ItemSequence:
    return pycrfsuite.ItemSequence(list(_features(sentence, sentence_features)))


class CrfLabeller:
    def __init__(self, weights: bytes, settings: CrfSettings) -> None:
        # CRFsuite reads these bytes in place, so they must live as long as it does.
        self._weights = weights
        self.settings = settings
        self._crf = pycrfsuite.Tagger()
        self._crf.open_inmemory(weights)

    @classmethod
    def train(cls, train: Labelled, dev: Labelled, settings: CrfSettings) -> CrfLabeller:
        """The objective is convex and regularised, so `dev` has no epoch to choose."""
        exact = settings.optimiser == "lbfgs"
        trainer = pycrfsuite.Trainer("lbfgs" if exact else "l2sgd", verbose=False)
        for sentence, tags in train:
            trainer.append(_items(sentence, settings.sentence_features), list(tags))
        trainer.set_params(
            {
                **({"c1": settings.l1} if exact else _QUICK_CALIBRATION),
                "c2": settings.l2,
                "max_iterations": settings.iterations,
                "feature.possible_transitions": True,
            }
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / _WEIGHTS
            trainer.train(str(path))
            return cls(path.read_bytes(), settings)

    def label(self, sentences: Sequence[Sentence]) -> list[Labelling]:
        results = []
        for sentence in sentences:
            tags = self._crf.tag(_items(sentence, self.settings.sentence_features))
            results.append(
                Labelling(tags, [min(1.0, self._crf.marginal(tag, at)) for at, tag in enumerate(tags)])
            )
        return results

    def save(self, folder: Path) -> None:
        with writing_model(
            folder, KIND, settings=self.settings.model_dump(), crc32=crc32(self._weights)
        ) as staging:
            (staging / _WEIGHTS).write_bytes(self._weights)

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> CrfLabeller:
        """It runs on the CPU, whatever the `device`."""
        with reading_model(folder) as description:
            weights = (folder / _WEIGHTS).read_bytes()
            # CRFsuite crashes the process on a truncated file.
            if crc32(weights) != description["crc32"]:
                raise ValueError(f"{_WEIGHTS} does not match its checksum")
            return cls(weights, CrfSettings(**description["settings"]))


def train_labeller(
    train: Labelled, dev: Labelled, settings: CrfSettings, workdir: Path, device: str
) -> CrfLabeller:
    """`CrfLabeller.train`, with the arguments that the table of taggers gives to every labeller."""
    return CrfLabeller.train(train, dev, settings)
