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
    for ours, theirs in _longest_chain(_shared_phrases(reference, hypothesis, length)):
        if theirs - previous >= _SHORTEST_PIECE:
            cuts.append((ours + length // 2, theirs + length // 2))
            previous = theirs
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
    for theirs, phrase in zip(firsts, phrases, strict=True):
        if len(places[phrase]) <= _MOST_OCCURRENCES:
            # Backwards, so that a rising chain takes at most one of them.
            yield from ((ours, theirs) for ours in reversed(places[phrase]))


def _longest_chain(points: Iterator[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of points that rises on both sides, by patience sorting."""
    tops: list[int] = []
    chains: list[_Chain] = []
    for ours, theirs in points:
        pile = bisect_left(tops, ours)
        if pile == len(tops) or ours < tops[pile]:
            tops[pile : pile + 1] = [ours]
            chains[pile : pile + 1] = [(ours, theirs, chains[pile - 1] if pile else None)]
    found = []
    chain = chains[-1] if chains else None
    while chain:
        ours, theirs, chain = chain
        found.append((ours, theirs))
    return found[::-1]
