"""Slots, and what the official scorer charges for them. Costs are in half points, to stay integers."""

from collections.abc import Sequence
from typing import NamedTuple

from speechner.annotation.quaero import NOISY
from speechner.annotation.transcript import Transcript

POINT = 2


class Slot(NamedTuple):
    """A node of the hypothesis, over the words `first` to `stop` (excluded)."""

    label: str
    first: int
    stop: int
    depth: int


class FuzzySlot(NamedTuple):
    """A node of the reference, with the gaps of the hypothesis where it may start and end, ascending.

    Lists of slots are in the order of the opening tags, so the depths give the tree.
    """

    label: str
    starts: Sequence[int]
    ends: Sequence[int]
    depth: int


class Pair(NamedTuple):
    """The index of a reference slot and that of its partner."""

    reference: int
    hypothesis: int
    same_span: bool


def slots_of(transcript: Transcript) -> list[Slot]:
    return [Slot(entity.label, entity.first, entity.stop, depth) for entity, depth in transcript.nodes()]


def exact_slots_of(transcript: Transcript) -> list[FuzzySlot]:
    return [FuzzySlot(node.label, (node.first,), (node.stop,), depth) for node, depth in transcript.nodes()]


def unpaired_cost(label: str) -> int:
    return 0 if label == NOISY else POINT


def pair_cost(reference: str, hypothesis: str, same_span: bool) -> int:
    return 0 if NOISY in (reference, hypothesis) else (reference != hypothesis) + (not same_span)


def inverted(ours: int, theirs: int, reference: FuzzySlot, hypothesis: Slot) -> bool:
    """Whether a pair at depth `ours` in the reference and `theirs` in the hypothesis breaks the depth rule.

    It may not be above the pair (`reference`, `hypothesis`) on one side and below it on the other.
    """
    return (ours - reference.depth) * (theirs - hypothesis.depth) < 0
