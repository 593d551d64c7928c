"""`Archive`: the one interface to an archive, for the commands, the web app and other programs."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from speechner.annotation.transcript import Transcript
from speechner.archive import adding
from speechner.archive.database import prepare, storable, transaction
from speechner.archive.history import History
from speechner.archive.hits import Filters, Hit, Subject
from speechner.archive.postings import replace_terms
from speechner.archive.scope import all_labels, all_speakers
from speechner.archive.searching import find_hits
from speechner.archive.sources import Incoming, fingerprint_of, part_of, real_source
from speechner.archive.subjects import most_mentioned
from speechner.archive.terms import Terms
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.languages.folding import folded

# A commit waits for the disk, so short results share one.
_WORDS_PER_COMMIT = 50_000
_RECORDINGS_PER_COMMIT = 500
_LISTED = """
    SELECT *,
        EXISTS (SELECT 1 FROM versions v WHERE recording = number AND v.version < r.version) AS can_undo,
        EXISTS (SELECT 1 FROM versions v WHERE recording = number AND v.version > r.version) AS can_redo
    FROM recordings r
"""


class UnknownRecordingError(SpeechnerError):
    """The archive has no recording of this id."""


class ConflictError(SpeechnerError):
    """The recording has changed since it was read. `revision` is its current one."""

    def __init__(self, name: str, revision: int) -> None:
        super().__init__(f"{name} was changed elsewhere since it was read; read it again")
        self.revision = revision


class Totals(NamedTuple):
    recordings: int
    seconds: float
    words: int
    entities: int
    corrected: int


@dataclass(frozen=True)
class Listing:
    """A recording, without its transcript. `audio` is absolute, and `entities` counts the outermost ones."""

    id: str
    audio: Path | None
    duration: float | None
    language: str | None
    words: int
    entities: int
    revision: int
    corrected: bool
    can_undo: bool
    can_redo: bool


@dataclass(frozen=True)
class Entry:
    """A recording as it now stands. Its `revision` grows with every change, an undo included."""

    result: Utterance
    revision: int
    corrected: bool
    can_undo: bool
    can_redo: bool


class Archive:
    """An archive file. Each call is one transaction, so threads and processes may share an archive.

    A change is on disk when its call returns. Every call raises SpeechnerError if the file cannot be read or
    written, and those that take a recording's id raise UnknownRecordingError.

    Args:
        path: The file.
        create: Whether to make it if it does not exist.

    Raises:
        SpeechnerError: The file is missing, is not an archive, or is of a newer format. It is not changed.
    """

    def __init__(self, path: str | os.PathLike[str], create: bool = False) -> None:
        prepare(Path(path), create)
        self.path = Path(path).resolve()
        self.folder = self.path.parent

    def transaction(self, purpose: str = "read") -> AbstractContextManager[sqlite3.Connection]:
        """A connection to `read` or to `write`, for the other modules of this package."""
        return transaction(self.path, purpose)

    def totals(self) -> Totals:
        """How much the archive holds."""
        sums = ", ".join(
            f"coalesce(sum({name}), 0)" for name in ("duration", "words", "entities", "corrected")
        )
        with self.transaction() as database:
            return Totals(*database.execute(f"SELECT count(*), {sums} FROM recordings").fetchone())

    def recordings(
        self, offset: int = 0, limit: int | None = 50, *, containing: str = "", corrected: bool = False
    ) -> list[Listing]:
        """A page of recordings, the last added first.

        Args:
            offset: How many to skip.
            limit: How many to give at most, or None for all.
            containing: Text that their id must hold, whatever its case and accents.
            corrected: Whether to give only those that were corrected.
        """
        with self.transaction() as database:
            database.create_function("folded", 1, folded)
            rows = database.execute(
                f"{_LISTED} WHERE corrected >= ?1 AND (?2 = '' OR instr(folded(id), ?2)) "
                "ORDER BY number DESC LIMIT ?3 OFFSET ?4",
                [corrected, folded(storable(containing)), -1 if limit is None else limit, offset],
            )
            return list(map(self._listing, rows))

    def listing(self, name: str) -> Listing:
        """One recording by its id, without reading its transcript."""
        with self.transaction() as database:
            return self._listing(self._row(database, name))

    def get(self, name: str) -> Entry:
        """One recording by its id, with its corrections. Its lines, if it had several, make one result."""
        with self.transaction() as database:
            return self._entry(database, name)

    def results(self, corrected: bool = False) -> Iterator[Utterance]:
        """Every recording's result, or only the corrected ones, in the order in which they were added."""
        for item in reversed(self.recordings(limit=None, corrected=corrected)):
            yield self.get(item.id).result

    def corrected(self) -> Iterator[Utterance]:
        """The results that were corrected, such as for a training manifest."""
        return self.results(corrected=True)

    def speakers(self) -> list[str]:
        """The names of all speakers, sorted."""
        with self.transaction() as database:
            return all_speakers(database)

    def labels(self) -> list[str]:
        """The labels of all entities, sorted. Components, such as `name.first`, are not among them."""
        with self.transaction() as database:
            return all_labels(database)

    def add(self, result: Utterance) -> Listing:
        """Store a result, in place of any earlier one for the same audio, whose corrections it receives.

        Returns:
            Its listing. The id is the earlier one, or else the result's, with `#2` after it if it is taken.
        """
        part = part_of(result) if result.audio else result.id
        source, fingerprint = result.audio or self.folder, fingerprint_of(result.audio)
        (stored,) = self.add_all([Incoming(result.id, [result], source, part, fingerprint, settings="")])
        return self.listing(stored.id)

    def add_all(self, recordings: Iterable[Incoming]) -> Iterator[adding.Stored]:
        """Store many recordings. Yields the id of each, and what became of it, once it is on disk."""
        batch: list[adding.Prepared] = []
        words = 0
        for incoming in recordings:
            batch.append(adding.prepared(incoming))
            words += sum(len(line.words) for line in incoming.lines)
            if words >= _WORDS_PER_COMMIT or len(batch) >= _RECORDINGS_PER_COMMIT:
                yield from self._commit(batch)
                batch, words = [], 0
        if batch:
            yield from self._commit(batch)

    def save(self, name: str, transcript: Transcript, revision: int) -> Entry:
        """Store a corrected transcript.

        Args:
            name: The recording's id.
            transcript: The whole transcript, as corrected.
            revision: The revision that was corrected.

        Raises:
            ConflictError: The recording has changed since that revision. Nothing is saved.
        """
        with self.transaction("write") as database:
            history = self._history(database, name, revision)
            history.push([replace(history.current(), transcript=transcript)], corrected=True)
            history.publish(result := history.current())
            return self._entry(database, name, result)

    def undo(self, name: str, revision: int) -> Entry:
        """Go back one version. Raises ConflictError as `save` does, and SpeechnerError if there is none."""
        return self._step(name, revision, forward=False)

    def redo(self, name: str, revision: int) -> Entry:
        """Restore the version that was last undone. The errors are those of `undo`."""
        return self._step(name, revision, forward=True)

    def remove(self, name: str) -> None:
        """Take a recording out of the archive, with its corrections. Its audio file stays."""
        with self.transaction("write") as database:
            number = self._row(database, name)["number"]
            replace_terms(database, number, Terms([], [], set()))
            database.execute("DELETE FROM versions WHERE recording = ?", [number])
            database.execute("DELETE FROM recordings WHERE number = ?", [number])

    def search(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        near: bool = True,
        offset: int = 0,
        limit: int | None = 50,
    ) -> list[Hit]:
        """Find entities and plain words.

        Args:
            query: Words, which are sought in this order. No character has a special meaning. An empty
                query gives every entity that passes the filters.
            filters: What the hits must be.
            near: Whether to add the names that sound alike.
            offset: How many hits to skip.
            limit: How many to give at most, or None for all.

        Returns:
            The exact hits, then the other mentions of the same person, then the near hits, closest first.

        Raises:
            UsageError: The query is too long, or the filter's date is not one.
        """
        with self.transaction() as database:
            return find_hits(database, self.folder, query, filters or Filters(), near, offset, limit)

    def most_mentioned(self, filters: Filters | None = None, limit: int = 20) -> list[Subject]:
        """Who and what is mentioned most. Dates and amounts are left out, unless `filters.types` asks."""
        with self.transaction() as database:
            return most_mentioned(database, filters or Filters(), limit)

    def _commit(self, batch: Iterable[adding.Prepared]) -> list[adding.Stored]:
        with self.transaction("write") as database:
            return [adding.store(database, self.folder, item) for item in batch]

    def _step(self, name: str, revision: int, forward: bool) -> Entry:
        with self.transaction("write") as database:
            history = self._history(database, name, revision)
            if not history.step(forward):
                raise SpeechnerError(f"{name} has nothing to {'redo' if forward else 'undo'}")
            history.publish(result := history.current())
            return self._entry(database, name, result)

    def _row(self, database: sqlite3.Connection, name: str) -> sqlite3.Row:
        if row := database.execute(f"{_LISTED} WHERE id = ?", [storable(name)]).fetchone():
            return row
        raise UnknownRecordingError(f"{self.path.name} has no recording {name!r}")

    def _history(self, database: sqlite3.Connection, name: str, revision: int) -> History:
        row = self._row(database, name)
        if row["revision"] != revision:
            raise ConflictError(name, row["revision"])
        return History(database, row, self._listing(row).audio)

    def _listing(self, row: sqlite3.Row) -> Listing:
        return Listing(
            row["id"],
            real_source(row, self.folder) if row["has_audio"] else None,
            *(row[name] for name in ("duration", "language", "words", "entities", "revision")),
            *(bool(row[name]) for name in ("corrected", "can_undo", "can_redo")),
        )

    def _entry(self, database: sqlite3.Connection, name: str, result: Utterance | None = None) -> Entry:
        row = self._row(database, name)
        item = self._listing(row)
        result = result or History(database, row, item.audio).current()
        return Entry(result, item.revision, item.corrected, item.can_undo, item.can_redo)
