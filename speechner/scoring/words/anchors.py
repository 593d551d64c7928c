"""Places where two long transcripts surely agree, so that they can be aligned piece by piece."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

_MOST_OCCURRENCES = 16
_STRIDE = 3
_SHORTEST_PIECE = 400

_Chain = tuple[int, int, "_Chain | None"]


def cut_points(reference: Sequence[str], hypothesis: Sequence[str], length: int) -> list[tuple[int, int]]:
    """Gaps of both sides, each in the middle of `length` shared words, in order."""
    cuts = []
    previous = 0
    for ref_index, hyp_index in _longest_chain(_shared_phrases(reference, hypothesis, length)):
        if hyp_index - previous >= _SHORTEST_PIECE:
            cuts.append((ref_index + length // 2, hyp_index + length // 2))
            previous = hyp_index
    return cuts


def _shared_phrases(
    reference: Sequence[str], hypothesis: Sequence[str], length: int
) -> Iterator[tuple[int, int]]:
    """Where the rare phrases of the reference are on both sides, by hypothesis position."""
    firsts = range(0, len(hypothesis) - length + 1, _STRIDE)
    phrases = [tuple(hypothesis[first : first + length]) for first in firsts]
    places: dict[tuple[str, ...], list[int]] = {phrase: [] for phrase in phrases}
    for first in range(len(reference) - length + 1):
        if (found := places.get(tuple(reference[first : first + length]))) is not None:
            found.append(first)
    for hyp_index, phrase in zip(firsts, phrases, strict=True):
        if len(places[phrase]) <= _MOST_OCCURRENCES:
            # Backwards, so that a rising chain takes at most one of them.
            yield from ((ref_index, hyp_index) for ref_index in reversed(places[phrase]))


def _longest_chain(points: Iterator[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of points that rises on both sides, by patience sorting."""
    tops: list[int] = []
    chains: list[_Chain] = []
    for ref_index, hyp_index in points:
        pile = bisect_left(tops, ref_index)
        if pile == len(tops) or ref_index < tops[pile]:
            tops[pile : pile + 1] = [ref_index]
            chains[pile : pile + 1] = [(ref_index, hyp_index, chains[pile - 1] if pile else None)]
    found = []
    chain = chains[-1] if chains else None
    while chain:
        ref_index, hyp_index, chain = chain
        found.append((ref_index, hyp_index))
    return found[::-1]
