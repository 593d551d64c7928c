"""Where a recording of the archive comes from, and how to tell that its audio has changed or moved."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance


class Fingerprint(NamedTuple):
    """Of an audio file. All is None if the file could not be read."""

    size: int | None = None
    modified: int | None = None
    digest: str | None = None


UNKNOWN = Fingerprint()


@dataclass(frozen=True)
class Incoming:
    """A recording on its way into an archive.

    Attributes:
        name: The id that it asks for.
        lines: Its results, in order of time.
        source: Its audio or, for text, the file that it was read from. With `part`, this is its identity.
        part: What sets it apart from other results of the same source, such as a channel.
        settings: A digest of the options that it was decoded with, which is empty if they are unknown, or
            None if it was read from a file of results.
        indexed: When it entered another archive, in seconds since 1970. It replaces nothing more recent.
        corrected: Its transcript as corrected in that archive.
    """

    name: str
    lines: Sequence[Utterance]
    source: Path
    part: str = ""
    fingerprint: Fingerprint = UNKNOWN
    settings: str | None = None
    indexed: float | None = None
    corrected: Transcript | None = None

    @property
    def has_audio(self) -> bool:
        return self.lines[0].audio is not None


def part_of(line: Utterance) -> str:
    """Results for different channels or tracks of a file are different recordings."""
    return " ".join(f"{name} {line.extra[name]}" for name in ("track", "channel") if line.extra.get(name))


def stored_path(path: Path, folder: Path) -> bytes:
    """Relative to the archive's folder, so that the two can move together."""
    return os.fsencode(Path(os.path.relpath(path.parent.resolve() / path.name, folder)).as_posix())


def real_source(row: sqlite3.Row, folder: Path) -> Path:
    return Path(os.path.normpath(folder / os.fsdecode(row["source"])))


def stored_fingerprint(row: sqlite3.Row) -> Fingerprint:
    return Fingerprint(row["size"], row["modified"], row["audio_digest"])


def state_of(audio: Path | None) -> Fingerprint:
    """The fingerprint without its digest, for which the file is not read."""
    try:
        if audio and audio.is_file():
            status = audio.stat()
            return Fingerprint(status.st_size, status.st_mtime_ns)
    except OSError:
        pass
    return UNKNOWN


def fingerprint_of(audio: Path | None, known: Fingerprint = UNKNOWN) -> Fingerprint:
    """The file is read only if its size or its time of modification is not the `known` one."""
    state = state_of(audio)
    if not audio or state == UNKNOWN:
        return UNKNOWN
    if state[:2] == known[:2]:
        return known
    try:
        with audio.open("rb") as file:
            return state._replace(digest=hashlib.file_digest(file, "sha256").hexdigest())
    except OSError:
        return UNKNOWN
