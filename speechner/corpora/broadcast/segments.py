"""The timed segments of a show, whichever format they come from."""

import math
from dataclasses import dataclass

from speechner.annotation.transcript import Word
from speechner.errors import SpeechnerError


@dataclass(frozen=True, slots=True)
class Segment:
    """An `excluded` segment is neither learned nor scored. Its words still help to line the texts up."""

    start: float
    end: float
    words: tuple[Word, ...] = ()
    speaker: str | None = None
    excluded: bool = False


def read_seconds(text: str | None, name: str) -> float:
    try:
        seconds = float((text or "").replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise SpeechnerError(f"{name} must be a time in seconds, not {text!r}")
    return seconds


def read_interval(start: str | None, end: str | None) -> tuple[float, float]:
    interval = read_seconds(start, "the start"), read_seconds(end, "the end")
    if interval[1] < interval[0]:
        raise SpeechnerError(f"the end, {end}, is before the start, {start}")
    return interval
