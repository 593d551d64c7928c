"""Short fingerprints, to notice that data or settings have changed."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def digest_of(values: Iterable[Any]) -> str:
    """Of values that JSON can hold, or that print the same each time."""
    digest = hashlib.sha256()
    for value in values:
        digest.update(json.dumps(value, sort_keys=True, default=str).encode() + b"\n")
    return digest.hexdigest()[:16]


def file_state(path: Path) -> list[Any]:
    """Changes when the file does, without reading it."""
    status = path.stat()
    return [path, status.st_size, status.st_mtime_ns]


def digest_of_files(path: Path) -> str:
    """Of a file's content, or of the names and contents of a folder's files, hidden ones aside."""

    def content(file: Path) -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    files = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
    return digest_of([file.relative_to(path).as_posix(), content(file)] for file in files if file.is_file())
