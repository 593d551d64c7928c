"""Carrying the reference's slots over to the words of the hypothesis, by the times of both.

A boundary may fall on any boundary of the hypothesis within the tolerance, else on the nearest. Between two
adjacent words that are correct and on time, it is exact. A slot during which nothing was heard is lost.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from speechner.annotation.transcript import Transcript
from speechner.scoring.ser.slots import FuzzySlot
from speechner.scoring.words.alignment import Alignment

TOLERANCE = 0.25
_ROUNDING = 1e-6
_NEIGHBOURS = 3


class Times(NamedTuple):
    starts: list[float]
    ends: list[float]


def times_of(transcript: Transcript) -> Times | None:
    """None unless every word has its times, the words are in order and time passes."""
    starts = [word.start for word in transcript.words if word.start is not None]
    ends = [word.end for word in transcript.words if word.end is not None]
    if not 0 < len(starts) == len(ends) == len(transcript.words):
        return None
    if starts != sorted(starts) or ends[-1] <= starts[0]:
        return None
    return Times(starts, list(accumulate(ends, max)))


def project_by_times(
    reference: Transcript, alignment: Alignment, ours: Times, theirs: Times, tolerance: float
) -> list[FuzzySlot | None]:
    """An item per node of the reference: None for one that is left with no words."""
    tolerance += _ROUNDING
    anchors = [pair for pair in alignment.matches() if _overlap(ours, theirs, *pair) >= -tolerance]
    edges = [(-1, -1), *anchors, (len(ours.starts), len(theirs.starts))]
    exact = {after[0] for before, after in pairwise(edges) if after == (before[0] + 1, before[1] + 1)}
    owners = _owners(reference, edges, ours, theirs, tolerance)

    def around(gap: int, nearest: int, time: float, times: Sequence[float], shift: int) -> range:
        low, high = bisect_left(times, time - tolerance), bisect_right(times, time + tolerance)
        if gap in exact or low == high:
            return range(nearest, nearest + 1)
        return range(min(nearest, low + shift), max(nearest + 1, high + shift))

    slots: list[FuzzySlot | None] = []
    for entity, depth in reference.nodes():
        # Owners never go back, so these extents nest as the tree does: the slots always have a legal place.
        first, stop = bisect_left(owners, entity.first), bisect_right(owners, entity.stop - 1)
        starts = around(entity.first, first, ours.starts[entity.first], theirs.starts, 0)
        ends = around(entity.stop, stop, ours.ends[entity.stop - 1], theirs.ends, 1)
        slots.append(FuzzySlot(entity.label, starts, ends, depth) if first < stop else None)
    return slots


def _overlap(ours: Times, theirs: Times, word: int, heard: int) -> float:
    """In seconds; negative for words that are apart."""
    return min(ours.ends[word], theirs.ends[heard]) - max(ours.starts[word], theirs.starts[heard])


def _owners(
    reference: Transcript, edges: Sequence[tuple[int, int]], ours: Times, theirs: Times, tolerance: float
) -> list[float]:
    """The reference word that each hypothesis word stands for; half-way between two if it stands for none."""
    named = {word for entity in reference.entities for word in range(entity.first, entity.stop)}

    def claim(word: int, heard: int) -> tuple[bool, float]:
        # A word that swallows a name and its article stands for the name.
        shared = _overlap(ours, theirs, word, heard)
        return word in named and 2 * shared > ours.ends[word] - ours.starts[word], shared

    owners: list[float] = []
    for before, after in pairwise(edges):
        owner = before[0] + 0.5
        for heard in range(before[1] + 1, after[1]):
            middle = (theirs.starts[heard] + theirs.ends[heard]) / 2
            gap = bisect_left(ours.starts, middle, before[0] + 1, after[0])
            nearby = range(max(before[0] + 1, gap - _NEIGHBOURS), min(after[0], gap + _NEIGHBOURS))
            claims = {word: claim(word, heard) for word in nearby}
            close = [word for word in nearby if claims[word][1] >= -tolerance]
            owner = max(owner, max(close, key=claims.__getitem__, default=gap - 0.5))
            owners.append(owner)
        owners.append(after[0])
    return owners[:-1]
