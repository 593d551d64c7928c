"""Putting the words of several speakers' tiers in one order, in which a sentence stays whole."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from speechner.annotation.transcript import Transcript, concatenate
from speechner.corpora.corrected.grid import Grid, Interval, is_glued_by_default
from speechner.corpora.corrected.tier_names import LINES
from speechner.errors import SpeechnerError

_SENTENCE_ENDS = (".", "!", "?", "…")
_PAUSE_SECONDS = 0.8
# Edges that are drawn by hand overlap a little.
_EDGE_SECONDS = 0.1


class _Stretch(NamedTuple):
    """Words of one speaker that stay together. `number` is that of their turn, if a tier gives one."""

    line: int
    number: int | None
    start: float
    speaker: str | None
    transcript: Transcript


def in_order(
    grids: Mapping[str | None, Grid],
    turns: Mapping[str | None, Sequence[Interval]],
    lines: Sequence[Interval],
) -> list[Transcript]:
    """The transcript of each line, or a single one if there are no `lines`.

    Words come in the order of their numbered `turns`. Without those they come in order of time, but words
    that another speaker talks over stay together until a sentence ends or the speaker pauses.
    Raises `SpeechnerError` if the entities make no tree, or if one runs into the next line.
    """
    heard, cuts = _Heard(grids), [line.start for line in lines[1:]]
    by_line: list[list[_Stretch]] = [[] for _ in range(len(cuts) + 1)]
    for speaker, grid in grids.items():
        for stretch in _stretches(speaker, grid, turns.get(speaker, ()), cuts, heard):
            by_line[stretch.line].append(stretch)
    return [_joined(own) for own in by_line]


class _Heard:
    """The intervals of every speaker, to ask whether one lies within a pause."""

    def __init__(self, grids: Mapping[str | None, Grid]) -> None:
        intervals = sorted(item for grid in grids.values() for item in grid.intervals)
        self._starts = [item.start for item in intervals]
        self._earliest_ends = [*accumulate((item.end for item in reversed(intervals)), min)][::-1]

    def between(self, before: Interval, after: Interval) -> bool:
        rank = bisect_right(self._starts, max(before.middle, before.end - _EDGE_SECONDS))
        return rank < len(self._starts) and self._earliest_ends[rank] < min(
            after.middle, after.start + _EDGE_SECONDS
        )


def _stretches(
    speaker: str | None, grid: Grid, turns: Sequence[Interval], cuts: Sequence[float], heard: _Heard
) -> Iterator[_Stretch]:
    tree, intervals = grid.tree(), grid.intervals
    inside = {gap for entity in tree.entities for gap in range(entity.first + 1, entity.stop)}
    lines = [bisect_right(cuts, item.middle) for item in intervals]
    numbers = [_turn_number(item, turns) for item in intervals]

    def starts_stretch(rank: int) -> bool:
        before, after = intervals[rank - 1 : rank + 1]
        if grid.gaps[rank] in inside:
            if lines[rank - 1] != lines[rank]:
                raise SpeechnerError(
                    f"an entity runs from one interval of {LINES!r} into the next: join them"
                )
            return False
        if (lines[rank - 1], numbers[rank - 1]) != (lines[rank], numbers[rank]):
            return True
        pauses = after.start - before.end >= _PAUSE_SECONDS or before.text.rstrip().endswith(_SENTENCE_ENDS)
        return numbers[rank] is None and (pauses or heard.between(before, after))

    firsts = [rank for rank in range(len(intervals)) if not rank or starts_stretch(rank)]
    for first, stop in pairwise([*firsts, len(intervals)]):
        if (own := tree.sliced(grid.gaps[first], grid.gaps[stop])).words:
            yield _Stretch(lines[first], numbers[first], intervals[first].start, speaker, own)


def _turn_number(item: Interval, turns: Sequence[Interval]) -> int | None:
    rank = bisect_left(turns, item.middle, key=lambda turn: turn.end)
    text = turns[rank].text.strip() if rank < len(turns) and turns[rank].start <= item.middle else ""
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _joined(stretches: list[_Stretch]) -> Transcript:
    numbered = all(item.number is not None for item in stretches)
    stretches.sort(key=lambda item: (item.number if numbered else 0, item.start))
    parts = [item.transcript for item in stretches[:1]]
    for before, after in pairwise(stretches):
        first, *rest = after.transcript.words
        if after.speaker != before.speaker:
            first = replace(first, glued=is_glued_by_default(before.transcript.words[-1].text, first.text))
        parts.append(replace(after.transcript, words=(first, *rest)))
    return concatenate(parts)
