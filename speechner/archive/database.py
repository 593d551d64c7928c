"""The archive's SQLite file: its tables, its format version, and its transactions.

It uses SQLite's rollback journal and not its write-ahead log. So between writes the archive is one file,
which can be copied, and read on a network share or a read-only disk.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from speechner.errors import SpeechnerError
from speechner.storage.outputs import check_target

FORMAT_VERSION = 1
ARCHIVE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
# Put in SQL where a list is wanted, and bind `listing(values)` to it.
IN_LIST = "IN (SELECT value FROM json_each(?))"

_APPLICATION_ID = int.from_bytes(b"SNER")
_WAIT_SECONDS = 60
_CACHE_KIB = 64_000

_SCHEMA = """
CREATE TABLE recordings (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
    source BLOB NOT NULL, part TEXT NOT NULL, has_audio INTEGER NOT NULL,
    size INTEGER, modified INTEGER, audio_digest TEXT, settings TEXT, lines_digest TEXT, indexed REAL,
    duration REAL, language TEXT, words INTEGER, entities INTEGER,
    revision INTEGER NOT NULL DEFAULT 0, version INTEGER NOT NULL DEFAULT 0,
    corrected INTEGER NOT NULL DEFAULT 0, UNIQUE (source, part));
CREATE INDEX recordings_by_size ON recordings (size);
CREATE INDEX recordings_by_lines ON recordings (lines_digest);
CREATE TABLE versions (
    recording INTEGER NOT NULL, version INTEGER NOT NULL, corrected INTEGER NOT NULL, lines BLOB NOT NULL,
    PRIMARY KEY (recording, version));
CREATE TABLE speakers (name TEXT, recording INTEGER, PRIMARY KEY (name, recording)) WITHOUT ROWID;
CREATE INDEX speakers_by_recording ON speakers (recording);
CREATE TABLE passages (number INTEGER PRIMARY KEY, keys TEXT NOT NULL, voices TEXT NOT NULL, words BLOB);
CREATE VIRTUAL TABLE passage_index USING fts5 (
    keys, voices, content=passages, content_rowid=number, tokenize=ascii, columnsize=0);
CREATE TABLE names (
    number INTEGER PRIMARY KEY, keys TEXT NOT NULL, sounds TEXT NOT NULL, language TEXT NOT NULL,
    text TEXT NOT NULL, UNIQUE (text, language, sounds, keys));
CREATE VIRTUAL TABLE name_index USING fts5 (
    keys, content=names, content_rowid=number, tokenize=ascii, columnsize=0);
CREATE TABLE name_sounds (
    language TEXT, sound TEXT, name INTEGER, PRIMARY KEY (language, sound, name)) WITHOUT ROWID;
CREATE TABLE sounds (
    language TEXT, size INTEGER, sound TEXT, PRIMARY KEY (language, size, sound)) WITHOUT ROWID;
CREATE TABLE subjects (
    number INTEGER PRIMARY KEY, label TEXT NOT NULL, key TEXT NOT NULL, given TEXT NOT NULL,
    sex TEXT NOT NULL, text TEXT NOT NULL, mentions INTEGER NOT NULL DEFAULT 0,
    UNIQUE (label, key, given, sex));
CREATE INDEX subjects_by_count ON subjects (label, mentions);
CREATE TABLE mentions (
    recording INTEGER, first INTEGER, depth INTEGER, stop INTEGER NOT NULL, label TEXT NOT NULL,
    name INTEGER NOT NULL, subject INTEGER, speaker TEXT, value TEXT, unit TEXT,
    PRIMARY KEY (recording, first, depth)) WITHOUT ROWID;
CREATE INDEX mentions_by_name ON mentions (name);
CREATE INDEX mentions_by_subject ON mentions (subject, name, speaker) WHERE subject IS NOT NULL;
CREATE INDEX mentions_by_speaker ON mentions (speaker, subject) WHERE speaker IS NOT NULL
"""


def listing(values: Iterable[str | int]) -> str:
    """The parameter for `IN_LIST`."""
    return json.dumps(list(values), ensure_ascii=False)


def storable(text: str) -> str:
    """SQLite refuses the lone surrogates of a file name that is not UTF-8, and cuts text at a null."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def format_version(path: Path) -> int | None:
    """The format version of an archive, or None for any other file, which is left untouched."""
    if not path.is_file():
        return None
    # An immutable file is read without a lock, so no journal of another program is rolled back.
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
            # This lets SQLite read the header of a file that a writer is extending, or was when killed.
            database.execute("PRAGMA writable_schema = ON")
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                return None
            return int(database.execute("PRAGMA user_version").fetchone()[0])
    except sqlite3.DatabaseError:
        return None


def prepare(path: Path, create: bool) -> None:
    """Check that `path` is an archive that this release reads. With `create`, make it if it is absent."""
    if create and (not path.exists() or (path.is_file() and not path.stat().st_size)):
        check_target(path, binary_suffixes=ARCHIVE_SUFFIXES)
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        raise SpeechnerError(f"{path}: no such archive; `speechner index` makes one")
    elif path.is_file() and not os.access(path, os.R_OK):
        raise SpeechnerError(f"cannot read {path}: permission denied")
    elif (version := format_version(path)) is None:
        raise SpeechnerError(f"{path} is not a speechner archive; `speechner index` makes one")
    elif version > FORMAT_VERSION:
        raise SpeechnerError(
            f"{path} is an archive of format {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade speechner"
        )
    elif not create:
        return
    with transaction(path, "create") as database:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _SCHEMA.split(";"):
                database.execute(statement)
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


@contextmanager
def transaction(path: Path, purpose: str = "read") -> Iterator[sqlite3.Connection]:
    """A connection of its own, to `read`, `write` or `create`. Its changes are on disk when the block ends.

    Raises SpeechnerError in place of SQLite's errors. Nothing is changed then.
    """
    address = f"{path.resolve().as_uri()}?mode={'rwc' if purpose == 'create' else 'rw'}"
    try:
        with closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("BEGIN" if purpose == "read" else "BEGIN IMMEDIATE")
            yield database
            database.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise SpeechnerError(f"{path} is damaged or cut short; restore a copy of it") from error
        if code == sqlite3.SQLITE_BUSY:
            raise SpeechnerError(f"another program has held {path} for {_WAIT_SECONDS} s") from error
        raise SpeechnerError(f"cannot {purpose} {path}: {error}") from error
