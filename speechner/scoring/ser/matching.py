"""Pairing the slots of an utterance as the official scorer does, stretch by stretch."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from speechner.errors import SpeechnerError
from speechner.scoring.ser.bounded_search import bounded_search
from speechner.scoring.ser.official_search import official_search
from speechner.scoring.ser.slots import POINT, FuzzySlot, Pair, Slot, pair_cost, unpaired_cost
from speechner.scoring.ser.stretches import Stretch, stretches

_MAX_CACHED_SLOTS = 32


@dataclass(frozen=True, slots=True)
class Matching:
    """`cost` is in points. `approximate` counts the stretches that got the bounded search."""

    pairs: tuple[Pair, ...]
    cost: float
    approximate: int


def match_slots(references: Sequence[FuzzySlot], hypotheses: Sequence[Slot]) -> Matching:
    pairs: list[Pair] = []
    approximate = ref_offset = hyp_offset = 0
    for stretch in stretches([_trimmed(slot) for slot in references], hypotheses):
        found, official = _paired(stretch)
        pairs += (
            Pair(ref_offset + reference, hyp_offset + hypothesis, same_span)
            for reference, hypothesis, same_span in found
        )
        approximate += not official
        ref_offset += len(stretch.references)
        hyp_offset += len(stretch.hypotheses)
    cost = sum(unpaired_cost(slot.label) for slots in (references, hypotheses) for slot in slots)
    for pair in pairs:
        labels = references[pair.reference].label, hypotheses[pair.hypothesis].label
        cost += pair_cost(*labels, pair.same_span) - sum(map(unpaired_cost, labels))
    return Matching(tuple(pairs), cost / POINT, approximate)


def _trimmed(slot: FuzzySlot) -> FuzzySlot:
    """Without the boundaries that would leave the slot empty."""
    ends = slot.ends[bisect_right(slot.ends, slot.starts[0]) :] if slot.starts else ()
    if not ends:
        raise SpeechnerError(f"<{slot.label}> has no allowed end after its first allowed start")
    return FuzzySlot(slot.label, slot.starts[: bisect_left(slot.starts, ends[-1])], ends, slot.depth)


def _paired(stretch: Stretch) -> tuple[Sequence[Pair], bool]:
    """The pairs of a stretch, and whether they are the official ones."""
    if not stretch.references or not stretch.hypotheses:
        return (), True
    if _is_perfect(stretch):
        return [Pair(index, index, True) for index in range(len(stretch.references))], True
    if len(stretch.references) + len(stretch.hypotheses) > _MAX_CACHED_SLOTS:
        return _searched(stretch)
    return remembered_search(stretch.shape())


def _searched(stretch: Stretch) -> tuple[Sequence[Pair], bool]:
    found = official_search(stretch)
    return (bounded_search(stretch), False) if found is None else (found, True)


# The same mistakes come back all through a corpus, and from one run to the next while tuning.
remembered_search = lru_cache(maxsize=8192)(_searched)


def _is_perfect(stretch: Stretch) -> bool:
    """A stretch with no error needs no search, however deep or fuzzy it is."""
    return len(stretch.references) == len(stretch.hypotheses) and all(
        (reference.label, reference.depth) == (hypothesis.label, hypothesis.depth)
        and hypothesis.first in reference.starts
        and hypothesis.stop in reference.ends
        for reference, hypothesis in zip(stretch.references, stretch.hypotheses, strict=True)
    )
