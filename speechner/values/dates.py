"""Dates in ISO 8601, at the precision said.

The symbols are numbers, with `th` after an ordinal; `M1` to `M12` for months; `W0` to `W6` for the days from
Monday; `D1` for tomorrow, `D-1` for yesterday; `DAY`, `WEEK`, `MONTH`, `YEAR` and their plurals; and `LAST`,
`NEXT`, `COMING`, `THIS`, `IN`, `AGO`, `TO`, `BETWEEN` and `AND`.
"""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from speechner.annotation.transcript import Entity
from speechner.languages.values import ValueWords
from speechner.values.passage import Passage
from speechner.values.symbols import Symbol, Value, line_of, reading_of, value_words_of, widest_value
from speechner.values.terms import Term, last_phrase

_DAY = r"(?P<day>\d\d?)(?:th)?"
_MONTH = r"M(?P<month>\d\d?)"
_YEAR = r"(?P<year>1\d{3}|2[01]\d\d)"
_WEEKDAY = r"(?:W(?P<weekday>\d) )?"
_ORDERS = [
    re.compile(pattern)
    for pattern in (
        rf"{_WEEKDAY}{_DAY} {_MONTH}(?: {_YEAR})?",
        rf"{_WEEKDAY}{_MONTH} {_DAY}(?: {_YEAR})?",
        rf"{_MONTH}(?: (?:YEAR )?{_YEAR})?",
        rf"{_YEAR} (?P<month>\d\d) (?P<day>\d\d)",
        rf"(?P<month>0\d|1[0-2]) {_YEAR}",
        rf"(?:YEAR )?{_YEAR}",
        rf"{_WEEKDAY}{_DAY}",
    )
]
_BESIDE = re.compile(r"\d+(?:th)?|[MW]\d+|LAST|NEXT|AGO")
_LEAP_YEAR = 2000
_BIRTH_REACH = 8
# A person who gives a date of birth with one of these short years was born in the twentieth century.
_SHORT_BIRTH = re.compile(r"((?:\d\d?(?:th)? (?:M\d+|\d\d?)|M\d+ \d\d?(?:th)?) )([4-9]\d)")


@dataclass(frozen=True)
class _Said:
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None


def date_value(passage: Passage, entity: Entity) -> Value | None:
    words = value_words_of(passage.language)
    if not (reading := reading_of(passage, entity, words.dates, _written)):
        return None
    day_first = words.day_first.get(passage.region, words.day_first.get(""))
    spoken = any(term.spoken for term in passage.terms[slice(*passage.terms_over(entity))])
    cue = last_phrase(passage.terms, passage.terms_over(entity)[0], passage.words.birth_cues, _BIRTH_REACH)
    reader = _Reader(words, passage.transcript.date, day_first, words.paired_years and spoken, bool(cue))

    def parse(symbols: list[Symbol]) -> Value | None:
        try:
            text = reader.read(line_of(symbols))
        except (ValueError, OverflowError):
            # No such day, as with the 30th of February.
            return None
        return Value(text) if text else None

    return widest_value(passage, entity, reading, parse, _BESIDE, joins="time.date")


def _written(term: Term) -> str | None:
    text = term.text
    if ordinal := re.fullmatch(r"([0-9]{1,2})(?:er|st|nd|rd|th)", text):
        return f"{ordinal[1]}th"
    # A month said as a number runs into the year: "zéro six mille neuf cent" is read as 06900.
    if term.spoken and (merged := re.fullmatch(r"(0[1-9]|1[0-2])(9[0-9]{2})", text)):
        return f"{merged[1]} 1{merged[2]}"
    if re.fullmatch(r"[0-9]{1,4}(?:[-.][0-9]{1,4}){2}", text):
        return re.sub("[-.]", " ", text)
    if re.fullmatch(r"[0-9]{1,4}(?:-[0-9]{1,4})?", text):
        return text.replace("-", " TO ")
    return {",": "", "/": "", "-": "TO", "–": "TO"}.get(text)


@dataclass(frozen=True)
class _Reader:
    words: ValueWords
    today: date | None
    day_first: bool | None
    paired_years: bool
    is_birth: bool

    def read(self, line: str) -> str | None:
        line = re.sub(r"^(?:TO )+", "", line)
        if line.startswith("BETWEEN "):
            line = line.removeprefix("BETWEEN ").replace(" AND ", " TO ")
        if " TO " in line:
            return self._interval(*line.split(" TO ", 1))
        if self.today and (relative := self._relative(line, self.today)):
            return relative
        said = self._said(re.sub(r"^(?:IN|THIS) | (?:LAST|NEXT)$|^(?:LAST|NEXT) ", "", line))
        if said and self.today and said.month and said.day and not said.year and said.weekday is not None:
            return _by_weekday(said, self.today) or _iso(said)
        return _iso(said) if said else None

    def _said(self, line: str) -> _Said | None:
        if self.is_birth and (short := _SHORT_BIRTH.fullmatch(line)):
            line = f"{short[1]}19{short[2]}"
        # Three numbers may also be a month, a day and a short year.
        if self.paired_years and not re.fullmatch(r"\d\d? \d\d \d\d", line):
            line = re.sub(r"(?<!\S)(1[1-9]|20) (?:(0) (\d)|(\d\d))$", r"\1\2\3\4", line)
        if digits := re.fullmatch(rf"(\d\d?) (\d\d?) {_YEAR}", line):
            first, second, year = map(int, digits.groups())
            day_first = first > 12 if max(first, second) > 12 or first == second else self.day_first
            if day_first is None:
                return None
            return _Said(year, second, first) if day_first else _Said(year, first, second)
        for order in _ORDERS:
            if match := order.fullmatch(line):
                return _Said(**{name: int(text) for name, text in match.groupdict().items() if text})
        return None

    def _interval(self, left: str, right: str) -> str | None:
        start, end = self._said(left.removeprefix("IN ")), self._said(right)
        if not start or not end:
            return None
        # What both ends share is said once: "du 3 au 8 mai 2023", "May 3 to 8".
        month = start.month or (end.month if start.day else None)
        ends = [
            _iso(_Said(start.year or end.year, month, start.day)),
            _iso(_Said(end.year, end.month or (month if end.day else None), end.day)),
        ]
        first, last = ends
        return f"{first}/{last}" if first and last and len(first) == len(last) and first < last else None

    def _relative(self, line: str, today: date) -> str | None:
        if offset := re.fullmatch(r"(?:W\d )?D(-?\d)(?: W\d)?", line):
            return _counted(today, int(offset[1]), "DAY")
        if count := re.fullmatch(r"(IN |AGO )?(\d{1,3}) (DAY|WEEK|MONTH|YEAR)S?( AGO)?", line):
            vague = count[3] == "DAY" and int(count[2]) in self.words.vague_days
            if vague or bool(count[1]) == bool(count[4]):
                return None
            return _counted(today, int(count[2]) * (1 if count[1] == "IN " else -1), count[3])
        line = line.removeprefix("IN ") if re.search(r"M\d", line) else line
        order = r"(?P<way>LAST|NEXT|COMING) (?P<what>.+)"
        if not self.words.adjective_first:
            order = r"(?:THIS )?(?P<what>.+) (?P<way>LAST|NEXT)"
        if not (match := re.fullmatch(order, line) or re.fullmatch(r"(?P<way>THIS) (?P<what>.+)", line)):
            return None
        what, step = match["what"], {"LAST": -1, "THIS": 0}.get(match["way"], 1)
        if what in ("WEEK", "MONTH", "YEAR"):
            return _counted(today, step, what)
        if re.fullmatch(r"W\d", what):
            return self._weekday(today, int(what[1]), match["way"], step)
        said = self._said(what)
        if not step or not said or not said.month or said.year:
            return None
        now, then = (today.month, today.day if said.day else 0), (said.month, said.day or 0)
        same_year = then > now if step > 0 else then < now
        return _iso(_Said(today.year + (0 if same_year else step), said.month, said.day, said.weekday))

    def _weekday(self, today: date, weekday: int, way: str, step: int) -> str | None:
        ahead = weekday - today.weekday()
        if not step:
            return _counted(today, ahead, "DAY") if ahead >= 0 else None
        days = (ahead * step - 1) % 7 + 1
        # Speakers disagree on whether "next Friday" is this week's. Tomorrow would have been called tomorrow.
        if way != "COMING" and (days == 1 or (way == "NEXT" and ahead > 0 and self.words.adjective_first)):
            return None
        return _counted(today, days * step, "DAY")


def _counted(today: date, count: int, unit: str) -> str:
    if unit == "DAY":
        return (today + timedelta(days=count)).isoformat()
    if unit == "WEEK":
        year, week, _ = (today + timedelta(weeks=count)).isocalendar()
        return f"{year:04}-W{week:02}"
    years, month = divmod(today.month - 1 + count * (12 if unit == "YEAR" else 1), 12)
    return date(today.year + years, month + 1, 1).isoformat()[: 4 if unit == "YEAR" else 7]


def _by_weekday(said: _Said, today: date) -> str | None:
    """The day within half a year of today that falls on the weekday said, if there is one."""
    for year in (today.year - 1, today.year, today.year + 1):
        if (said.month, said.day) != (2, 29):
            day = date(year, said.month or 0, said.day or 0)
            if abs((day - today).days) < 183 and day.weekday() == said.weekday:
                return day.isoformat()
    return None


def _iso(said: _Said) -> str | None:
    if said.month is None:
        return str(said.year) if said.year and said.day is None else None
    day = date(said.year or _LEAP_YEAR, said.month, 1 if said.day is None else said.day)
    if not said.year:
        return f"--{day:%m-%d}" if said.day else None
    if said.weekday not in (None, day.weekday()):
        return None
    return day.isoformat()[: 10 if said.day else 7]
