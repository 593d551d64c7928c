"""Times on the clock, as `14:30`.

The symbols are numbers; `H` after an hour; `NOON`, `MIDNIGHT`, `HALF` and `QUARTER`; `PAST`, `MINUS`, `TO`,
`FROM` and `AND`; and `AM`, `PM`, `MORNING`, `EVENING` and `NIGHT` for the part of the day.
"""

import re
from collections.abc import Sequence

from speechner.annotation.transcript import Entity
from speechner.languages.values import ValueWords
from speechner.values.passage import Passage
from speechner.values.symbols import Symbol, Value, line_of, reading_of, value_words_of, widest_value
from speechner.values.terms import Term

_PARTS = ("MORNING", "EVENING", "NIGHT")
_PART = re.compile(r" ?\b(AM|PM|MORNING|EVENING|NIGHT)\b")
_HOUR = r"(?P<hour>\d\d?|NOON|MIDNIGHT)(?: H)?"
_MINUTES = r"(?P<minutes>\d\d?|0 \d|HALF|QUARTER)"
_HOUR_FIRST = re.compile(rf"{_HOUR}(?: (?P<way>AND |MINUS )?{_MINUTES})?(?: H)?")
_MINUTES_FIRST = re.compile(rf"{_MINUTES} (?P<way>PAST|TO) {_HOUR}")
_NAMED = {"NOON": 12, "MIDNIGHT": 0, "HALF": 30, "QUARTER": 15}
_BESIDE = re.compile(r"[\dH ]+(?:AM|PM)?|AM|PM|HALF|QUARTER|PAST|MINUS|TO|AND")


def hour_value(passage: Passage, entity: Entity) -> Value | None:
    words = value_words_of(passage.language)
    if not (reading := reading_of(passage, entity, words.hours, _written)):
        return None
    if not re.search(r"\d|NOON|MIDNIGHT|HALF|QUARTER", line_of(reading.own)):
        return None
    # "Ce soir à huit heures", "at six tomorrow morning".
    near = _part_of_day(reading.after, passage) or _part_of_day(reading.before[::-1], passage)
    # A relative hour has a value only in the form of "tonight at eight", and not of "two hours before".
    counts = any(child.label == "amount" for child in entity.children)
    if entity.label == "time.hour.rel" and (counts or not _PART.search(line_of(reading.own))):
        return None

    def parse(symbols: list[Symbol]) -> Value | None:
        text = _read(line_of([symbol for symbol in symbols if symbol.text != ","]), near, words)
        return Value(text) if text else None

    return widest_value(passage, entity, reading, parse, _BESIDE, joins="time.hour")


def _written(term: Term) -> str | None:
    clock = re.fullmatch(r"([0-9]{1,2})(?:([h:.])([0-9]{2})?)?(am|pm)?", term.text)
    if clock:
        return " ".join(filter(None, (clock[1], clock[2] and "H", clock[3], (clock[4] or "").upper())))
    return {",": ",", ":": "H", "-": "TO", "–": "TO"}.get(term.text)


def _part_of_day(symbols: Sequence[Symbol], passage: Passage) -> str | None:
    """The part of the day that is named next to an hour, or with only a date between them."""
    for symbol in symbols:
        if symbol.text in _PARTS:
            return symbol.text
        roots = passage.roots_over(symbol.first, symbol.stop)
        if symbol.text not in ("", "TO") and not any(root.label.startswith("time.date") for root in roots):
            break
    return None


def _read(line: str, near: str | None, words: ValueWords) -> str | None:
    line = re.sub(r"^(?:TO )+|(?: \*)+$", "", line)
    if line.startswith(("AM ", "PM ")):
        return None
    if len(parts := _PART.findall(line)) < 2:
        bare = _PART.sub("", line).strip().removeprefix("TO ")
        is_range = bare.startswith("FROM ") and re.search(" (?:TO|AND) ", bare)
        if not is_range and (time := _clock(bare.removeprefix("FROM "), [*parts, near][0], words)):
            return time
    ends = re.split(" (?:TO|AND) " if line.startswith("FROM ") else " TO ", line.removeprefix("FROM "))
    if len(ends) != 2:
        return None
    # The part of the day is often said once, after the second hour.
    first, last = (
        _clock(_PART.sub("", end).strip(), [*_PART.findall(end), *parts[-1:], near][0], words) for end in ends
    )
    return f"{first}/{last}" if first and last and first < last else None


def _clock(line: str, part: str | None, words: ValueWords) -> str | None:
    match = _HOUR_FIRST.fullmatch(line) or (words.minutes_first and _MINUTES_FIRST.fullmatch(line))
    # "10h, 12h" is two hours.
    if not match or line.split().count("H") > 1:
        return None
    said_minutes, way = (match["minutes"] or "0").replace(" ", ""), (match["way"] or "").strip()
    hour, minutes = (_NAMED[text] if text in _NAMED else int(text) for text in (match["hour"], said_minutes))
    if hour > 23 or minutes > 59 or (way == "TO" and minutes not in (5, 10, 15, 20, 25)):
        return None
    if way == "AND" and said_minutes not in _NAMED:
        return None
    if match["hour"].isdecimal() and 1 <= hour <= 12:
        if part:
            late = part in ("PM", "EVENING") or (part == "NIGHT" and 6 <= hour < 12)
            hour = hour % 12 + 12 * late
        elif hour < words.first_plain_hour and match["hour"][0] != "0":
            return None
    total = (60 * hour + (-minutes if way in ("TO", "MINUS") else minutes)) % (24 * 60)
    return f"{total // 60:02}:{total % 60:02}"
