"""Storing a recording: as a new one, or over an earlier version whose corrections it then receives."""

import hashlib
import logging
import sqlite3
import time
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from speechner.annotation.transcript import Transcript
from speechner.archive.corrections import carried_over
from speechner.archive.database import storable
from speechner.archive.history import History
from speechner.archive.lines import joined, updated
from speechner.archive.packing import pack_lines
from speechner.archive.postings import MAX_WORDS
from speechner.archive.sources import Fingerprint, Incoming, real_source, stored_path
from speechner.archive.terms import Terms, terms_of
from speechner.errors import SpeechnerError

log = logging.getLogger(__name__)

ADDED, UPDATED, UNCHANGED = "added", "updated", "unchanged"


class Prepared(NamedTuple):
    """The slow part of storing, which is done before the archive is locked."""

    incoming: Incoming
    packed: bytes
    digest: str
    terms: Terms


class Stored(NamedTuple):
    id: str
    outcome: str


def prepared(incoming: Incoming) -> Prepared:
    transcript = joined(incoming.lines, incoming.name).transcript
    if len(transcript.words) > MAX_WORDS:
        raise SpeechnerError(f"{incoming.name}: a recording is limited to {MAX_WORDS:,} words")
    packed = pack_lines(incoming.lines)
    return Prepared(incoming, packed, hashlib.sha256(packed).hexdigest(), terms_of(transcript))


def row_at(database: sqlite3.Connection, folder: Path, source: Path, part: str) -> sqlite3.Row | None:
    found = "SELECT * FROM recordings WHERE source = ? AND part = ?"
    return database.execute(found, [stored_path(source, folder), storable(part)]).fetchone()


def moved_row(
    database: sqlite3.Connection, folder: Path, part: str, fingerprint: Fingerprint
) -> sqlite3.Row | None:
    """The recording whose file has this content, and is no longer where it was."""
    alike = "SELECT * FROM recordings WHERE size = ? AND audio_digest = ? AND part = ?"
    rows = database.execute(alike, [fingerprint.size, fingerprint.digest, storable(part)]).fetchall()
    return next((row for row in rows if not real_source(row, folder).exists()), None)


def link(
    database: sqlite3.Connection, folder: Path, number: int, source: Path, fingerprint: Fingerprint
) -> None:
    """Note where the recording's file is, and what it holds, if that is known."""
    database.execute(
        "UPDATE recordings SET source = ?, size = coalesce(?, size), modified = coalesce(?, modified), "
        "audio_digest = coalesce(?, audio_digest) WHERE number = ?",
        [stored_path(source, folder), *fingerprint, number],
    )


def store(database: sqlite3.Connection, folder: Path, item: Prepared) -> Stored:
    incoming = item.incoming
    row = row_at(database, folder, incoming.source, incoming.part)
    row = row or moved_row(database, folder, incoming.part, incoming.fingerprint)
    if not row and not incoming.has_audio:
        same_text = "SELECT * FROM recordings WHERE lines_digest = ? AND NOT has_audio"
        row = database.execute(same_text, [item.digest]).fetchone()
        if row and not incoming.corrected and real_source(row, folder).exists():
            return Stored(row["id"], UNCHANGED)
    is_new, row = row is None, row or _new_row(database, folder, incoming)
    history = History(database, row, incoming.lines[0].audio)
    digests = (row["audio_digest"], incoming.fingerprint.digest)
    same_audio = None in digests or digests[0] == digests[1]
    # Results that were read before say nothing new, even if their audio has since been decoded again.
    read_before = incoming.settings is None and item.digest == row["lines_digest"]
    outdated = not is_new and incoming.indexed is not None and incoming.indexed <= row["indexed"]
    changed = False
    if not read_before and not outdated:
        changed = _decoded_again(history, row, item, same_audio)
        digest = row["lines_digest"] if incoming.settings else item.digest
        database.execute(
            "UPDATE recordings SET lines_digest = ?, settings = ?, indexed = ? WHERE number = ?",
            [digest, incoming.settings, incoming.indexed or time.time(), row["number"]],
        )
    if same_audio or not (read_before or outdated):
        link(database, folder, row["number"], incoming.source, incoming.fingerprint)
    if incoming.corrected:
        changed |= _add_corrections(history, incoming, incoming.corrected)
    return Stored(row["id"], ADDED if is_new else UPDATED if changed else UNCHANGED)


def _new_row(database: sqlite3.Connection, folder: Path, incoming: Incoming) -> sqlite3.Row:
    wanted = storable(incoming.name)
    names = (wanted if rank == 1 else f"{wanted}#{rank}" for rank in count(1))
    name = next(
        it for it in names if not database.execute("SELECT 1 FROM recordings WHERE id = ?", [it]).fetchone()
    )
    database.execute(
        "INSERT INTO recordings (id, source, part, has_audio) VALUES (?, ?, ?, ?)",
        [name, stored_path(incoming.source, folder), storable(incoming.part), incoming.has_audio],
    )
    return database.execute("SELECT * FROM recordings WHERE id = ?", [name]).fetchone()


def _decoded_again(history: History, row: sqlite3.Row, item: Prepared, same_audio: bool) -> bool:
    """Says whether anything changed."""
    old, new = history.decoded(), item.incoming.lines
    lines = updated(old, new) if same_audio and item.incoming.has_audio else new
    packed, terms = (item.packed, item.terms) if len(lines) == len(new) else (pack_lines(lines), None)
    if old and packed == pack_lines(old):
        return False
    result = joined(lines, history.name)
    corrected = history.current().transcript if row["corrected"] else None
    history.push(packed, corrected=False)
    if corrected:
        merged = carried_over(joined(old, history.name).transcript, corrected, result.transcript, same_audio)
        if merged.lost:
            log.warning(
                "%s: its audio has changed, and no longer holds %d of the corrected passages; "
                "undo brings back the earlier transcript",
                history.name,
                merged.lost,
            )
        if not merged.lost or merged.transcript != result.transcript:
            result, terms = replace(result, transcript=merged.transcript), None
            history.push([result], corrected=True)
    history.publish(result, terms)
    return True


def _add_corrections(history: History, incoming: Incoming, theirs: Transcript) -> bool:
    """Those made in another archive. Where both archives corrected a passage, this one's correction stays."""
    base, current = joined(history.decoded(), history.name).transcript, history.current()
    theirs = carried_over(joined(incoming.lines, history.name).transcript, theirs, base).transcript
    result = replace(current, transcript=carried_over(base, current.transcript, theirs).transcript)
    if pack_lines([result]) == pack_lines([current]):
        return False
    history.push([result], corrected=True)
    history.publish(result)
    return True
