"""Cutting the slots of an utterance wherever none is open: neither side of a cut affects the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from speechner.scoring.slots import FuzzySlot, Slot


@dataclass(frozen=True, slots=True)
class Stretch:
    """Whole trees of both sides. The offsets are the indices of their first slots in the utterance."""

    references: Sequence[FuzzySlot]
    hypotheses: Sequence[Slot]
    reference_offset: int
    hypothesis_offset: int
    first: int
    stop: int

    def sweep(self) -> Iterator[tuple[int, list[int], list[int]]]:
        """Each position up to `stop`, with the hypothesis slots that cover it and those that start there."""
        covering: list[int] = []
        started = 0
        for position in range(self.first, self.stop + 1):
            starters = []
            while started < len(self.hypotheses) and self.hypotheses[started].first == position:
                starters.append(started)
                started += 1
            covering = [index for index in covering if self.hypotheses[index].stop > position] + starters
            yield position, covering, starters


@dataclass(slots=True)
class _Group:
    first: int
    stop: int
    references: int = 0
    hypotheses: int = 0


def stretches(references: Sequence[FuzzySlot], hypotheses: Sequence[Slot]) -> Iterator[Stretch]:
    spans = [(slot.starts[0], slot.ends[-1], True) for slot in references]
    spans += [(slot.first, slot.stop, False) for slot in hypotheses]
    groups: list[_Group] = []
    for first, stop, is_reference in sorted(spans):
        if not groups or first >= groups[-1].stop:
            groups.append(_Group(first, stop))
        group = groups[-1]
        group.stop = max(group.stop, stop)
        group.references += is_reference
        group.hypotheses += not is_reference
    left = right = 0
    for group in groups:
        ours, theirs = (
            references[left : left + group.references],
            hypotheses[right : right + group.hypotheses],
        )
        yield Stretch(ours, theirs, left, right, group.first, group.stop)
        left, right = left + group.references, right + group.hypotheses
