"""Turning the places that a search found into hits, with the words around them."""

import sqlite3
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.archive.hits import PLAIN_WORDS, Hit
from speechner.archive.packing import Columns, unpack, words_of
from speechner.archive.postings import passage_range
from speechner.archive.sources import real_source
from speechner.archive.subjects import Groups, subject_rows
from speechner.archive.terms import PASSAGE_WORDS
from speechner.languages.people import is_person

CONTEXT_WORDS = 12


class Place(NamedTuple):
    """Words of a recording. Plain words have no label."""

    recording: int
    first: int
    stop: int
    label: str = ""
    subject: int | None = None
    value: str | None = None
    unit: str | None = None


class Excerpts:
    """Reads the archive's words by passage, so that a hit costs the same in a recording of any length."""

    def __init__(self, database: sqlite3.Connection, folder: Path, groups: Groups) -> None:
        self._database, self._folder, self._groups = database, folder, groups
        self._passage = lru_cache(maxsize=8)(self._read_passage)
        self._group = cache(self._read_group)
        self._recording = cache(self._read_recording)

    def words(self, recording: int, first: int, stop: int) -> list[Word]:
        words = []
        for rank in range(first // PASSAGE_WORDS, (stop - 1) // PASSAGE_WORDS + 1):
            columns, offset = self._passage(passage_range(recording)[0] + rank), rank * PASSAGE_WORDS
            words += words_of(columns, max(0, first - offset), stop - offset)
        return words

    def hit(self, place: Place, match: str) -> Hit:
        name, audio, language = self._recording(place.recording)
        offset = max(0, place.first - CONTEXT_WORDS)
        words = self.words(place.recording, offset, place.stop + CONTEXT_WORDS)
        span = place.first - offset, place.stop - offset
        entity = Entity(place.label or PLAIN_WORDS, *span, value=place.value, unit=place.unit)
        return Hit.within(
            Transcript(tuple(words), (entity,), language),
            offset,
            id=name,
            label=place.label or None,
            match=match,
            group=self._group(place.subject) if is_person(place.label) else None,
            audio=audio,
        )

    def _read_passage(self, number: int) -> Columns:
        row = self._database.execute("SELECT words FROM passages WHERE number = ?", [number]).fetchone()
        return unpack(row[0]) if row else {}

    def _read_group(self, subject: int) -> str:
        return str(self._groups.leader(subject_rows(self._database, [subject])[0])["text"])

    def _read_recording(self, number: int) -> tuple[str, Path | None, str | None]:
        row = self._database.execute("SELECT * FROM recordings WHERE number = ?", [number]).fetchone()
        return row["id"], real_source(row, self._folder) if row["has_audio"] else None, row["language"]
