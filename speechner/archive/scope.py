"""A search's filters, as conditions on the archive's tables."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from speechner.annotation.quaero import belongs_to
from speechner.archive.database import IN_LIST, listing
from speechner.archive.hits import Filters
from speechner.archive.postings import PASSAGES_PER_RECORDING
from speechner.archive.terms import PASSAGE_WORDS
from speechner.export.wording import printable
from speechner.languages.folding import folded

# A date counts as said close to a hit within this many words.
DATE_REACH = 30
_MOST_LISTED = 50
# With more dates than this in range, hits close to one are soon found without a list of their places.
_FEW_DATES = 5000


def all_labels(database: sqlite3.Connection) -> list[str]:
    return _distinct(database, "subjects", "label")


def all_speakers(database: sqlite3.Connection) -> list[str]:
    return _distinct(database, "speakers", "name")


def _distinct(database: sqlite3.Connection, table: str, column: str) -> list[str]:
    """Steps along the column's index from one value to the next, so that no table is read whole."""
    values = [""]
    following = f"SELECT min({column}) FROM {table} WHERE {column} > ?"
    while value := database.execute(following, values[-1:]).fetchone()[0]:
        values.append(value)
    return values[1:]


@dataclass(frozen=True)
class Scope:
    """The labels, speakers and recordings of the archive that pass the filters. None stands for all.

    No hit outside `passages` is close to one of the `dates`, which saves testing each.
    """

    labels: list[str] | None
    speakers: list[str] | None
    recordings: list[int] | None
    dates: tuple[str, str] | None
    passages: list[int] | None = None

    @classmethod
    def of(cls, database: sqlite3.Connection, filters: Filters) -> "Scope":
        labels = speakers = recordings = None
        if types := _folded_set(filters.types):
            labels = [it for it in all_labels(database) if any(belongs_to(folded(it), own) for own in types)]
        if names := _folded_set(filters.speakers):
            speakers = [name for name in all_speakers(database) if folded(name) in names]
        if filters.recordings:
            recordings = _recordings(database, _as_list(filters.recordings))
        dates = filters.date_range()
        return cls(labels, speakers, recordings, dates, _dated_passages(database, dates) if dates else None)

    def on_mentions(self, own_date: bool = False) -> tuple[str, list[Any]]:
        """A condition on `mentions m`, and its parameters. With `own_date`, only dates pass a date filter."""
        conditions, values = ["TRUE"], list[Any]()
        for column, allowed in (
            (f"recording * {PASSAGES_PER_RECORDING} + m.first / {PASSAGE_WORDS}", self.passages),
            ("label", self.labels),
            ("speaker", self.speakers),
            ("recording", self.recordings),
        ):
            if allowed is not None:
                conditions.append(f"m.{column} {IN_LIST}")
                values.append(listing(allowed))
        if self.dates and own_date:
            conditions.append(_in_dates("m"))
            values += self.dates
        elif self.dates:
            close = date_close_to("m.recording", "m.first", "m.stop")
            conditions.append(f"CASE WHEN {_is_date('m')} THEN {_in_dates('m')} ELSE {close} END")
            values += self.dates * 2
        return " AND ".join(conditions), values


def _dated_passages(database: sqlite3.Connection, dates: tuple[str, str]) -> list[int] | None:
    """The passages in which a hit that is close to a date in range may start, or None if they are many."""
    # The key of a date's subject is its value.
    subjects = f"SELECT number FROM (SELECT *, key AS value FROM subjects WHERE label {IN_LIST}) s"
    labels = [label for label in all_labels(database) if label.lower().startswith(("time", "date"))]
    places = database.execute(
        f"SELECT recording, first FROM mentions WHERE subject IN ({subjects} WHERE {_in_dates('s')}) LIMIT ?",
        [listing(labels), *dates, _FEW_DATES + 1],
    ).fetchall()
    if len(places) > _FEW_DATES:
        return None
    return [
        recording * PASSAGES_PER_RECORDING + rank
        for recording, first in places
        for rank in range(
            (first - DATE_REACH) // PASSAGE_WORDS - 1, (first + DATE_REACH) // PASSAGE_WORDS + 1
        )
    ]


def date_close_to(recording: str, first: str, stop: str) -> str:
    """The condition that a date in range is said close to these words. It takes `Scope.dates`."""
    return (
        f"EXISTS (SELECT 1 FROM mentions d WHERE d.recording = {recording} "
        f"AND d.first BETWEEN {first} - {DATE_REACH} AND {stop} + {DATE_REACH} AND {_in_dates('d')})"
    )


def _is_date(table: str) -> str:
    return f"({table}.label LIKE 'time%' OR {table}.label LIKE 'date%')"


def _in_dates(table: str) -> str:
    value = f"{table}.value"
    # An interval, such as 1990/1995, passes if it meets the range.
    end = f"substr({value}, instr({value}, '/') + 1)"
    # A tilde sorts after the rest of a date, so that 1998-02-14 lies before the end of 1998.
    return (
        f"({value} GLOB '[0-9][0-9][0-9][0-9]*' AND {end} >= ? AND {value} <= ? || '~' AND {_is_date(table)})"
    )


def _as_list(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _folded_set(values: Sequence[str]) -> set[str]:
    return {folded(value).strip() for value in _as_list(values)} - {""}


def _recordings(database: sqlite3.Connection, wanted: Iterable[str]) -> list[int]:
    """An id that exists stands for itself alone. Any other is a pattern, in which only `*` is special."""
    numbers = dict(map(tuple, database.execute("SELECT id, number FROM recordings")))
    found: set[int] = set()
    for name in wanted:
        pattern = re.sub(r"[?[]", r"[\g<0>]", folded(name))
        alike = [name] if name in numbers else (it for it in numbers if fnmatchcase(folded(it), pattern))
        found.update(numbers[it] for it in alike)
    return sorted(found)


def unmatched(database: sqlite3.Connection, filters: Filters) -> Iterator[str]:
    """A notice for each value of a filter that the archive lacks, since it may be mistyped."""
    for name in filters.types:
        if Scope.of(database, Filters(types=[name])).labels == []:
            yield f"the archive has no entity of the type {name!r}; it has {_some(all_labels(database))}"
    for name in filters.speakers:
        if Scope.of(database, Filters(speakers=[name])).speakers == []:
            yield f"the archive has no speaker {name!r}; it has {_some(all_speakers(database))}"
    for name in filters.recordings:
        if not _recordings(database, [name]):
            yield f"the archive has no recording {name!r}"


def _some(names: Sequence[str]) -> str:
    return printable(", ".join(names[:_MOST_LISTED])) + ", ..." * (len(names) > _MOST_LISTED) or "none"
