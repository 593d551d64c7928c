"""Giving the text of a `.ne` file the times of a transcript, by aligning their words over the whole show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from speechner.annotation.transcript import Transcript, concatenate
from speechner.corpora.broadcast.segments import Segment
from speechner.languages.spoken import comparable_form, numbered, source_span
from speechner.scoring.words.alignment import align
from speechner.scoring.words.sclite import CORRECT, SUBSTITUTION

# Below it, a line or a segment is taken to be missing from the other file.
_MIN_SHARE = 0.5


class Piece(NamedTuple):
    """Text with its trees, and the segments in which it is said."""

    transcript: Transcript
    segments: Sequence[Segment]


class LinedUp(NamedTuple):
    """`matched` of the text's `words` were found in the transcript. Both count spoken words."""

    pieces: list[Piece]
    matched: int
    words: int


def line_up(lines: Sequence[Transcript], segments: Sequence[Segment], language: str | None = None) -> LinedUp:
    """A piece per segment, or per run of segments that an entity straddles."""
    text = concatenate(lines)
    said = comparable_form(numbered(text), language)
    sources = [source_span(word.start, word.end)[0] for word in said.words]
    by_segment = [comparable_form(Transcript(segment.words), language).tokens for segment in segments]
    owners = [index for index, tokens in enumerate(by_segment) for _ in tokens]
    found: list[int | None] = [None] * len(text.words)
    sizes, matches = Counter(sources), Counter[int]()
    for step, ours, theirs in align(said.tokens, [token for own in by_segment for token in own]).walk():
        if step in (CORRECT, SUBSTITUTION):
            found[sources[ours]] = owners[theirs]
            matches[sources[ours]] += step == CORRECT

    def count(counter: Counter[int], first: int, stop: int) -> int:
        return sum(counter[index] for index in range(first, stop))

    for first, stop in pairwise(accumulate((len(line.words) for line in lines), initial=0)):
        is_said = count(matches, first, stop) >= _MIN_SHARE * count(sizes, first, stop)
        found[first:stop] = _filled(found[first:stop]) if is_said else [None] * (stop - first)
    pieces = []
    for first, stop in _runs(text, found):
        if (opening := found[first]) is not None and (closing := found[stop - 1]) is not None:
            expected = max(count(sizes, first, stop), sum(map(len, by_segment[opening : closing + 1])))
            if count(matches, first, stop) >= _MIN_SHARE * expected:
                pieces.append(Piece(text.sliced(first, stop), segments[opening : closing + 1]))
    return LinedUp(pieces, matches.total(), len(sources))


def _filled(found: Sequence[int | None]) -> Sequence[int | None]:
    """Punctuation and unmatched words go with the word before, or at the start of a line the word after."""
    first = next((index for index in found if index is not None), None)
    return list(accumulate(found, lambda last, index: last if index is None else index, initial=first))[1:]


def _runs(text: Transcript, found: Sequence[int | None]) -> Iterator[tuple[int, int]]:
    inside = {gap for entity in text.entities for gap in range(entity.first + 1, entity.stop)}
    changes = accumulate((sum(1 for _ in run) for _, run in groupby(found)), initial=0)
    return pairwise(gap for gap in changes if gap not in inside)
