"""Praat's TextGrid, in its long text form."""

from collections.abc import Iterator, Sequence

from speechner.corpora.corrected.tiers import Interval
from speechner.corpora.manifest import Utterance
from speechner.export.tiers import to_tiers


def to_textgrid(lines: Sequence[Utterance]) -> Iterator[str]:
    tiers = to_tiers(lines)
    end = max(tier[-1].end for tier in tiers.values() if tier)
    yield f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {end}\n'
    yield f"tiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    for rank, (name, tier) in enumerate(tiers.items(), 1):
        intervals = list(_without_gaps(tier, end))
        yield f'    item [{rank}]:\n        class = "IntervalTier"\n        name = {_quoted(name)}\n'
        yield f"        xmin = 0\n        xmax = {end}\n        intervals: size = {len(intervals)}\n"
        for number, item in enumerate(intervals, 1):
            yield f"        intervals [{number}]:\n            xmin = {item.start}\n"
            yield f"            xmax = {item.end}\n            text = {_quoted(item.text)}\n"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _without_gaps(tier: Sequence[Interval], end: float) -> Iterator[Interval]:
    clock = 0.0
    for item in tier:
        if clock < item.start:
            yield Interval(clock, item.start, "")
        yield item
        clock = item.end
    if clock < end:
        yield Interval(clock, end, "")
