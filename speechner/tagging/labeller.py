"""Sequence labellers: one tag per word. A scheme makes a tagger out of some."""

from collections.abc import Callable, Sequence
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
    def label(self, sentences: Sequence[Sentence]) -> list[Labelling]: ...

    def save(self, folder: Path) -> None: ...


Labelled = Sequence[tuple[Sentence, Sequence[str]]]
# From a training set and a dev set.
LabellerTrainer = Callable[[Labelled, Labelled], Labeller]
