"""Cutting the slots of an utterance wherever none is open: neither side of a cut affects the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from speechner.annotation.quaero import NOISY
from speechner.scoring.ser.slots import FuzzySlot, Slot


@dataclass(frozen=True, slots=True)
class Stretch:
    """Whole trees of both sides, over the positions `first` to `stop`."""

    references: tuple[FuzzySlot, ...]
    hypotheses: tuple[Slot, ...]
    first: int
    stop: int

    def shape(self) -> "Stretch":
        """The same problem from position 0, with labels numbered as they come: many stretches share one."""
        names = {NOISY: NOISY}

        def renamed(label: str) -> str:
            return names.setdefault(label, str(len(names)))

        def moved(gaps: Sequence[int]) -> Sequence[int]:
            if isinstance(gaps, range):
                return range(gaps.start - self.first, gaps.stop - self.first, gaps.step)
            return tuple(gap - self.first for gap in gaps)

        references = tuple(
            FuzzySlot(renamed(label), moved(starts), moved(ends), depth)
            for label, starts, ends, depth in self.references
        )
        hypotheses = tuple(
            Slot(renamed(label), first - self.first, stop - self.first, depth)
            for label, first, stop, depth in self.hypotheses
        )
        return Stretch(references, hypotheses, 0, self.stop - self.first)

    def sweep(self) -> Iterator[tuple[int, list[int], list[int]]]:
        """Each position up to `stop`, with the hypothesis slots that cover it and those that start there."""
        covering: list[int] = []
        next_slot = 0
        for position in range(self.first, self.stop + 1):
            starters = []
            while next_slot < len(self.hypotheses) and self.hypotheses[next_slot].first == position:
                starters.append(next_slot)
                next_slot += 1
            covering = [index for index in covering if self.hypotheses[index].stop > position] + starters
            yield position, covering, starters


@dataclass(slots=True)
class _Group:
    first: int
    stop: int
    references: int = 0
    hypotheses: int = 0


def stretches(references: Sequence[FuzzySlot], hypotheses: Sequence[Slot]) -> Iterator[Stretch]:
    """Each takes the next slots of both sides."""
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
    remaining_references, remaining_hypotheses = iter(references), iter(hypotheses)
    for group in groups:
        yield Stretch(
            tuple(islice(remaining_references, group.references)),
            tuple(islice(remaining_hypotheses, group.hypotheses)),
            group.first,
            group.stop,
        )
