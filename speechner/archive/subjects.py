"""Grouping a person's mentions across recordings, and listing who and what is mentioned most."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable

from speechner.archive.database import IN_LIST, listing
from speechner.archive.hits import Filters, Subject
from speechner.archive.scope import Scope, all_labels
from speechner.archive.terms import is_measure
from speechner.languages.people import Person, fullest_names, is_first_name, is_person

_FORMS_SHOWN = 5
# A person's mentions may be spread over several names, so this many more subjects are looked at than shown.
_CANDIDATES_PER_ROW = 5


def person_in(row: sqlite3.Row) -> Person:
    return Person(row["key"], row["given"], row["sex"])


class Groups:
    """Which subjects are one person. Indexing groups the names of one recording, and this goes across all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._labels = listing(label for label in all_labels(database) if is_person(label))
        self._rows: dict[str, list[sqlite3.Row]] = {}
        self._leaders: dict[int, sqlite3.Row] = {}

    def namesakes(self, surname: str) -> list[sqlite3.Row]:
        """The subjects that are people of this surname."""
        if surname not in self._rows:
            named = f"SELECT * FROM subjects WHERE label {IN_LIST} AND key = ?"
            rows = self._database.execute(named, [self._labels, surname]).fetchall() if surname else []
            by_person = {person_in(row): row for row in reversed(rows)}
            fullest = fullest_names(by_person)
            for row in rows:
                # From one recording to another, `Martin` alone may as well be a first name.
                unsure = not row["given"] and not row["sex"] and is_first_name(surname)
                self._leaders[row["number"]] = row if unsure else by_person[fullest[person_in(row)]]
            self._rows[surname] = rows
        return self._rows[surname]

    def leader(self, row: sqlite3.Row) -> sqlite3.Row:
        """The subject that has the fullest name of the same person, or else this one."""
        if is_person(row["label"]):
            self.namesakes(row["key"])
        return self._leaders.get(row["number"], row)

    def members(self, leader: sqlite3.Row) -> list[int]:
        others = self.namesakes(leader["key"]) if is_person(leader["label"]) else []
        return [row["number"] for row in others if self.leader(row) == leader] or [leader["number"]]


def subject_rows(database: sqlite3.Connection, numbers: Iterable[int]) -> list[sqlite3.Row]:
    return database.execute(f"SELECT * FROM subjects WHERE number {IN_LIST}", [listing(numbers)]).fetchall()


def most_mentioned(database: sqlite3.Connection, filters: Filters, limit: int) -> list[Subject]:
    scope, groups = Scope.of(database, filters), Groups(database)
    labels = scope.labels
    if labels is None:
        labels = [label for label in all_labels(database) if not is_measure(label)]
    # A subject has one label, so its mentions need not be tested for it.
    condition, values = Scope(None, scope.speakers, scope.recordings, scope.dates).on_mentions()
    counts: dict[int, int] = {}
    if values:
        counted = f"SELECT subject, count(*) FROM mentions m WHERE {condition} GROUP BY subject"
        counts = dict(map(tuple, database.execute(counted, values)))
    leaders = {}
    for row in _candidates(database, labels, counts if values else None, limit * _CANDIDATES_PER_ROW):
        leaders[groups.leader(row)["number"]] = groups.leader(row)
    members = {number: groups.members(row) for number, row in leaders.items()}
    if not values:
        everyone = subject_rows(database, (number for own in members.values() for number in own))
        counts = {row["number"]: row["mentions"] for row in everyone}
    totals = {number: sum(counts.get(member, 0) for member in own) for number, own in members.items()}
    subjects = []
    for number in sorted(totals, key=lambda it: (-totals[it], leaders[it]["text"]))[:limit]:
        own = f"FROM mentions m INDEXED BY mentions_by_subject WHERE subject {IN_LIST} AND {condition}"
        parameters = [listing(members[number]), *values]
        (recordings,) = database.execute(f"SELECT count(DISTINCT recording) {own}", parameters).fetchone()
        forms: Counter[str] = Counter()
        for text, times in database.execute(
            f"SELECT (SELECT text FROM names WHERE number = name), count(*) {own} GROUP BY subject, name",
            parameters,
        ):
            forms[text] += times
        commonest = tuple(text for text, _ in forms.most_common(_FORMS_SHOWN))
        name = leaders[number]["text"] if leaders[number]["given"] else commonest[0]
        subjects.append(Subject(name, leaders[number]["label"], totals[number], recordings, commonest))
    return subjects


def _candidates(
    database: sqlite3.Connection, labels: list[str], counts: dict[int, int] | None, limit: int
) -> list[sqlite3.Row]:
    """The subjects of these labels that have the highest `counts`, or else the most mentions."""
    if counts is None:
        best = "SELECT * FROM subjects WHERE label = ? ORDER BY mentions DESC LIMIT ?"
        rows = [row for label in labels for row in database.execute(best, [label, limit])]
        return sorted(rows, key=lambda row: -row["mentions"])[:limit]
    by_count = defaultdict(list)
    for number, times in counts.items():
        by_count[times].append(number)
    rows = []
    for times in sorted(by_count, reverse=True):
        rows += (row for row in subject_rows(database, by_count[times]) if row["label"] in labels)
        if len(rows) >= limit:
            break
    return rows[:limit]
