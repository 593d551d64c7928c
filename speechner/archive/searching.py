"""Searching an archive: exact hits first, then a person's other mentions, then names that sound alike."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from speechner.archive.database import IN_LIST, listing
from speechner.archive.excerpts import Excerpts, Place
from speechner.archive.hits import EXACT, NEAR, PERSON, Filters, Hit
from speechner.archive.phrases import Phrase
from speechner.archive.postings import PASSAGES_PER_RECORDING, passage_range
from speechner.archive.scope import Scope, date_close_to
from speechner.archive.sound_alikes import similar_names
from speechner.archive.subjects import Groups, person_in, subject_rows
from speechner.archive.terms import PASSAGE_WORDS, voice_key
from speechner.languages.folding import folded_parts
from speechner.languages.people import Person, is_person, is_title, may_be, name_start, person_of

_PLACES = "SELECT recording, first, stop, label, subject, value, unit FROM mentions m"
_IN_ORDER = "ORDER BY recording, first, depth"
_PRIMARY_KEY = "sqlite_autoindex_mentions_1"
# Past this many names, reading mentions in order fills a page sooner than sorting all of theirs.
_MANY_NAMES = 1000


def find_hits(
    database: sqlite3.Connection,
    folder: Path,
    query: str,
    filters: Filters,
    near: bool,
    offset: int,
    limit: int | None,
) -> list[Hit]:
    """See `Archive.search`."""
    search = _Search(database, folder, Scope.of(database, filters))
    places = _without_repeats(search.places(Phrase(query), near)) if query.strip() else search.entities()
    page = islice(places, offset, None if limit is None else offset + limit)
    return [search.excerpts.hit(place, match) for place, match in page]


def _without_repeats(found: Iterable[tuple[Place, str]]) -> Iterator[tuple[Place, str]]:
    """Words that are part of one hit are part of no later one."""
    taken: dict[int, set[int]] = defaultdict(set)
    for place, match in found:
        if taken[place.recording].isdisjoint(words := range(place.first, place.stop)):
            taken[place.recording].update(words)
            yield place, match


class _Search:
    """Each step is lazy, so that a first page costs no more than the steps that fill it."""

    def __init__(self, database: sqlite3.Connection, folder: Path, scope: Scope) -> None:
        self._database, self._scope, self._groups = database, scope, Groups(database)
        self.excerpts = Excerpts(database, folder, self._groups)

    def entities(self) -> Iterator[tuple[Place, str]]:
        condition, values = self._scope.on_mentions(own_date=True)
        rows = self._database.execute(f"{_PLACES} WHERE label != '' AND {condition} {_IN_ORDER}", values)
        return ((Place(*row), EXACT) for row in rows)

    def places(self, phrase: Phrase, near: bool) -> Iterator[tuple[Place, str]]:
        if not phrase:
            return
        found = "SELECT rowid, keys FROM name_index WHERE name_index MATCH ?"
        names = [row[0] for row in self._database.execute(found, [phrase.expression]) if phrase.is_in(row[1])]
        exact = chain(self._mentions("name", names, "label != ''"), self._words(phrase))
        yield from ((place, EXACT) for place in exact)
        person = self._person_sought(phrase, names)
        sure, unsure = self._same_person(person, [person.surname]) if person else ([], [])
        yield from ((place, PERSON) for place in self._mentions("subject", sure))
        if near:
            yield from ((place, NEAR) for place in self._near(phrase, person, unsure))

    def _mentions(self, column: str, numbers: Iterable[int], also: str = "TRUE") -> Iterator[Place]:
        """Those with one of these names or subjects. Of nested ones, only the innermost."""
        condition, values = self._scope.on_mentions()
        numbers = list(numbers)
        index = _PRIMARY_KEY if len(numbers) > _MANY_NAMES else f"mentions_by_{column}"
        rows = self._database.execute(
            f"{_PLACES} INDEXED BY {index} WHERE {column} {IN_LIST} AND {also} AND {condition} {_IN_ORDER}",
            [listing(numbers), *values],
        )
        for place, following in pairwise(chain((Place(*row) for row in rows), [Place(0, 0, 0)])):
            if following.recording != place.recording or following.first >= place.stop:
                yield place

    def _words(self, phrase: Phrase) -> Iterator[Place]:
        scope = self._scope
        if scope.labels is not None or scope.speakers == []:
            return
        expression = f"keys: ({phrase.expression})"
        if scope.speakers:
            expression += f" AND voices: ({' OR '.join(map(voice_key, scope.speakers))})"
        ranges = [(0, 2**62)] if scope.recordings is None else list(map(passage_range, scope.recordings))
        found = "SELECT rowid, keys FROM passage_index WHERE passage_index MATCH ? AND rowid BETWEEN ? AND ?"
        dated = [] if scope.passages is None else [listing(scope.passages)]
        found += f" AND +rowid {IN_LIST}" * len(dated)
        for bounds in ranges:
            for number, keys in self._database.execute(found, [expression, *bounds, *dated]):
                recording, rank = divmod(number, PASSAGES_PER_RECORDING)
                for first, stop in phrase.spans(keys):
                    place = Place(recording, rank * PASSAGE_WORDS + first, rank * PASSAGE_WORDS + stop)
                    if first < PASSAGE_WORDS and self._passes(place):
                        yield place

    def _passes(self, place: Place) -> bool:
        """Whether plain words pass the filters on speakers and dates."""
        speakers, dates = self._scope.speakers, self._scope.dates
        close = f"SELECT {date_close_to('?', '?', '?')}"
        if dates and not self._database.execute(close, [*place[:3], *dates]).fetchone()[0]:
            return False
        return speakers is None or self.excerpts.words(*place[:2], place.first + 1)[0].speaker in speakers

    def _person_sought(self, phrase: Phrase, names: Iterable[int]) -> Person | None:
        """The query as a person's name, if a title, a first name or the archive's own tags say it is one."""
        if not (person := person_of(phrase.tokens)):
            return None
        titled = any(is_title(part) for token in phrase.tokens[:-1] for part in folded_parts(token))
        is_known = person.given and any(row["key"] == person.surname for row in self._people_named(names))
        return person if person.sex or titled or is_known else None

    def _people_named(self, names: Iterable[int]) -> list[sqlite3.Row]:
        subjects = f"SELECT DISTINCT subject FROM mentions WHERE name {IN_LIST} AND subject"
        numbers = [row[0] for row in self._database.execute(subjects, [listing(names)])]
        return [row for row in subject_rows(self._database, numbers) if is_person(row["label"])]

    def _same_person(self, person: Person, surnames: Iterable[str]) -> tuple[list[int], list[int]]:
        """The subjects of these surnames that are this person, and those that nothing shows not to be."""
        sure, unsure = list[int](), list[int]()
        for row in (row for surname in surnames for row in self._groups.namesakes(surname)):
            known = person_in(self._groups.leader(row))
            if may_be(person, known) and (known.given or not person.given):
                # `madame Dupont` is not surely a Dupont of unknown sex.
                (unsure if person.sex and not known.sex and not person.given else sure).append(row["number"])
            elif may_be(known, person):
                unsure.append(row["number"])
        return sure, unsure

    def _near(self, phrase: Phrase, person: Person | None, unsure: list[int]) -> Iterator[Place]:
        scores = similar_names(self._database, phrase.tokens)
        by_score = defaultdict(list)
        for name, score in scores.items():
            by_score[round(score, 1)].append(name)
        for score in sorted(by_score, reverse=True):
            yield from self._mentions("name", by_score[score])
        if (named := person_of(phrase.tokens)) and named.given:
            # Whoever has a full name that sounds like the query is also sought under their shorter names.
            leaders = map(self._groups.leader, self._people_named(scores))
            yield from self._mentions("subject", chain.from_iterable(map(self._groups.members, leaders)))
        yield from self._mentions("subject", unsure)
        if person:
            # `Simon Tivolle` also finds `monsieur Thivol`, unless that is another Thivol.
            tokens = phrase.tokens[name_start(phrase.tokens) :]
            alike = self._people_named(similar_names(self._database, tokens[-1:]))
            bare = {row["key"] for row in alike} - {person.surname}
            yield from self._mentions("subject", chain(*self._same_person(person, bare)))
