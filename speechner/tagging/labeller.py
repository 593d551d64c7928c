"""Sequence labellers: one tag per word. The cascade makes a tagger out of three."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol


class Sentence(NamedTuple):
    """The words, and the tags predicted for them on each level above."""

    words: Sequence[str]
    above: Sequence[Sequence[str]] = ()


class Labelling(NamedTuple):
    tags: list[str]
    probabilities: list[float]


class Labeller(Protocol):
    def label(self, sentences: Sequence[Sentence]) -> list[Labelling]: ...

    def save(self, folder: Path) -> None: ...


Labelled = Sequence[tuple[Sentence, Sequence[str]]]
# From a training set and a dev set.
LabellerTrainer = Callable[[Labelled, Labelled], Labeller]
