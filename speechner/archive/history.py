"""The versions of one recording: as it was decoded, then after each correction, for undo and redo."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from speechner.archive.lines import joined
from speechner.archive.packing import pack_lines, unpack_lines
from speechner.archive.postings import replace_terms
from speechner.archive.terms import Terms, terms_of
from speechner.corpora.manifest import Utterance

MAX_UNDO = 100


class History:
    """Reads and writes within the transaction of `database`. `version` is the one that users see."""

    def __init__(self, database: sqlite3.Connection, row: sqlite3.Row, audio: Path | None) -> None:
        self._database, self._audio = database, audio
        self.number, self.name, self.version = row["number"], row["id"], row["version"]

    def current(self) -> Utterance:
        return joined(self._latest("TRUE"), self.name)

    def decoded(self) -> list[Utterance]:
        """The lines that the current version started from."""
        return self._latest("NOT corrected")

    def push(self, lines: Sequence[Utterance] | bytes, corrected: bool) -> None:
        """Add a version after the current one, in place of those that were undone."""
        run, own = self._database.execute, [self.number, self.version]
        run("DELETE FROM versions WHERE recording = ? AND version > ?", own)
        if not corrected:
            # An earlier decoding is kept only while a correction rests on it.
            run("DELETE FROM versions WHERE recording = ? AND version = ? AND NOT corrected", own)
        self.version += 1
        packed = lines if isinstance(lines, bytes) else pack_lines(lines)
        run("INSERT INTO versions VALUES (?, ?, ?, ?)", [self.number, self.version, corrected, packed])
        run(
            "DELETE FROM versions WHERE recording = ?1 AND version < ?2 AND version IS NOT "
            "(SELECT max(version) FROM versions WHERE recording = ?1 AND version <= ?2 AND NOT corrected)",
            [self.number, self.version - MAX_UNDO],
        )

    def step(self, forward: bool) -> bool:
        """Go to the next or the previous version, and say whether there is one."""
        nearest, side = ("min", ">") if forward else ("max", "<")
        found = self._database.execute(
            f"SELECT {nearest}(version) FROM versions WHERE recording = ? AND version {side} ?",
            [self.number, self.version],
        ).fetchone()[0]
        self.version = found or self.version
        return found is not None

    def publish(self, result: Utterance, terms: Terms | None = None) -> None:
        """Make `result`, which is the current version, the one that is listed and searched."""
        replace_terms(self._database, self.number, terms or terms_of(result.transcript))
        self._database.execute(
            "UPDATE recordings SET revision = revision + 1, version = ?2, duration = ?3, language = ?4, "
            "words = ?5, entities = ?6, "
            "corrected = (SELECT corrected FROM versions WHERE recording = ?1 AND version = ?2) "
            "WHERE number = ?1",
            [
                *(self.number, self.version, result.duration and result.offset + result.duration),
                *(result.language, len(result.words), len(result.transcript.entities)),
            ],
        )

    def _latest(self, condition: str) -> list[Utterance]:
        row = self._database.execute(
            f"SELECT lines FROM versions WHERE recording = ? AND version <= ? AND {condition} "
            "ORDER BY version DESC",
            [self.number, self.version],
        ).fetchone()
        return unpack_lines(row[0], self._audio) if row else []
