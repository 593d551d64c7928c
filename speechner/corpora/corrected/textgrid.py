"""Praat's TextGrid, in its long or short text form."""

import re
from collections.abc import Iterator
from pathlib import Path

from speechner.audio.folders import recording_beside
from speechner.corpora.corrected.tiers import Interval, from_tiers
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import read_text

# As in Praat, only strings and free-standing numbers count: both forms then hold the same values.
_VALUE = re.compile(
    r'"([^"]*(?:""[^"]*)*)"|(?<!\S)(-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]{1,2})?)(?!\S)|![^\n]*'
)


def read_textgrid(path: Path) -> list[Utterance]:
    """The lines of a TextGrid. Raises `SpeechnerError` if it is binary or cut short, or holds no tree."""
    values = (
        float(match[2]) if match[2] else match[1].replace('""', '"')
        for match in _VALUE.finditer(read_text(path))
        if match.lastindex
    )
    try:
        if not _string(values).startswith("ooTextFile") or _string(values) != "TextGrid":
            raise ValueError
        tiers: dict[str, list[Interval]] = {}
        start, end, count = (_number(values) for _ in range(3))
        for _ in range(int(count)):
            kind, name = _string(values), _string(values)
            *_, size = (_number(values) for _ in range(3))
            for _ in range(int(size)):
                times = [_number(values) for _ in range(2 if kind == "IntervalTier" else 1)]
                item = Interval(times[0], times[-1], _string(values))
                if kind == "IntervalTier":
                    tiers.setdefault(name, []).append(item)
    except (ValueError, OverflowError) as error:
        raise SpeechnerError(f"{path}: not a whole TextGrid; in Praat, save it as a text file") from error
    offset = max(0.0, start)
    return from_tiers(tiers, path, recording_beside(path), extent=(offset, max(0.0, end - offset)))


def _string(values: Iterator[str | float]) -> str:
    if not isinstance(value := next(values, None), str):
        raise ValueError
    return value


def _number(values: Iterator[str | float]) -> float:
    if not isinstance(value := next(values, None), float):
        raise ValueError
    return value
