"""Sequence labellers: one tag per word. A scheme makes a tagger out of some."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

LABELLED_AT_ONCE = 256


class Sentence(NamedTuple):
    """The words, and the tags predicted for them so far: parts of speech, and each level above."""

    words: tuple[str, ...]
    above: tuple[tuple[str, ...], ...] = ()


class Labelling(NamedTuple):
    tags: list[str]
    probabilities: list[float]


class Labeller(Protocol):
    """Its class also has `load(folder, device)`, and a row in `tagging.kinds.KINDS`."""

    def label(self, sentences: Sequence[Sentence]) -> list[Labelling]:
        """For each sentence, a tag per word and the probability of each."""

    def save(self, folder: Path) -> None:
        """Write a model folder, whose description names the labeller's kind."""


Labelled = Sequence[tuple[Sentence, Sequence[str]]]
# From a training set and a dev set.
LabellerTrainer = Callable[[Labelled, Labelled], Labeller]


@lru_cache(2**16)
def word_key(word: str) -> str:
    return re.sub(r"\d", "0", word.lower())


@lru_cache(2**16)
def word_shape(word: str) -> str:
    """`Aa-Aa` for `Saint-Malo`."""
    kinds = ("A" if char.isupper() else "a" if char.isalpha() else char for char in re.sub(r"\d", "0", word))
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))[:5]


def word_ending(word: str) -> str:
    return word_key(word)[-3:]
