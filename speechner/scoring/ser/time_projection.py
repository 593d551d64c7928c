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


class _Affinity(NamedTuple):
    """Compared in this order, so that a word that covers both a name and its article stands for the name."""

    covers_entity_word: bool
    seconds: float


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
    """An item per node of the reference: None for one that is left with no words.

    `ours` are the times of the reference, and `theirs` those of the hypothesis.
    """
    tolerance += _ROUNDING
    anchors = [pair for pair in alignment.matches() if _overlap(ours, theirs, *pair) >= -tolerance]
    edges = [(-1, -1), *anchors, (len(ours.starts), len(theirs.starts))]
    exact = {ref + 1 for (ref, hyp), following in pairwise(edges) if following == (ref + 1, hyp + 1)}
    counterparts = _counterparts(reference, edges, ours, theirs, tolerance)

    def allowed_gaps(gap: int, nearest: int, time: float, times: Sequence[float], shift: int) -> range:
        low, high = bisect_left(times, time - tolerance), bisect_right(times, time + tolerance)
        if gap in exact or low == high:
            return range(nearest, nearest + 1)
        return range(min(nearest, low + shift), max(nearest + 1, high + shift))

    slots: list[FuzzySlot | None] = []
    for entity, depth in reference.nodes():
        # Counterparts never decrease, so these extents nest as the tree does, and always have a legal place.
        first, stop = bisect_left(counterparts, entity.first), bisect_right(counterparts, entity.stop - 1)
        starts = allowed_gaps(entity.first, first, ours.starts[entity.first], theirs.starts, 0)
        ends = allowed_gaps(entity.stop, stop, ours.ends[entity.stop - 1], theirs.ends, 1)
        slots.append(FuzzySlot(entity.label, starts, ends, depth) if first < stop else None)
    return slots


def _overlap(ref_times: Times, hyp_times: Times, ref_word: int, hyp_word: int) -> float:
    """The seconds that two words share. It is negative for words that are apart."""
    end = min(ref_times.ends[ref_word], hyp_times.ends[hyp_word])
    return end - max(ref_times.starts[ref_word], hyp_times.starts[hyp_word])


def _counterparts(
    reference: Transcript,
    edges: Sequence[tuple[int, int]],
    ref_times: Times,
    hyp_times: Times,
    tolerance: float,
) -> list[float]:
    """The reference word that each hypothesis word stands for; half-way between two if it stands for none."""
    in_entities = {word for entity in reference.entities for word in range(entity.first, entity.stop)}

    def affinity(ref_word: int, hyp_word: int) -> _Affinity:
        seconds = _overlap(ref_times, hyp_times, ref_word, hyp_word)
        mostly_covered = 2 * seconds > ref_times.ends[ref_word] - ref_times.starts[ref_word]
        return _Affinity(ref_word in in_entities and mostly_covered, seconds)

    counterparts: list[float] = []
    for (ref_before, hyp_before), (ref_after, hyp_after) in pairwise(edges):
        counterpart = ref_before + 0.5
        for hyp_word in range(hyp_before + 1, hyp_after):
            middle = (hyp_times.starts[hyp_word] + hyp_times.ends[hyp_word]) / 2
            gap = bisect_left(ref_times.starts, middle, ref_before + 1, ref_after)
            nearby = range(max(ref_before + 1, gap - _NEIGHBOURS), min(ref_after, gap + _NEIGHBOURS))
            affinities = {ref_word: affinity(ref_word, hyp_word) for ref_word in nearby}
            close = [ref_word for ref_word in nearby if affinities[ref_word].seconds >= -tolerance]
            counterpart = max(counterpart, max(close, key=affinities.__getitem__, default=gap - 0.5))
            counterparts.append(counterpart)
        counterparts.append(ref_after)
    return counterparts[:-1]
