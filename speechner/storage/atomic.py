"""Writes that either complete or leave the previous content in place."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path
from typing import Any

from speechner.errors import SpeechnerError


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    staging = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for abandoned in target.parent.glob(f".{escape(target.name)}.*.partial"):
            _remove(abandoned)
        yield staging
    except OSError as error:
        raise SpeechnerError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        _remove(staging)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `target` when the block succeeds."""
    with _staged(target) as staging:
        yield staging
        _flush(staging)
        staging.replace(target)


@contextmanager
def atomic_folder(target: Path) -> Iterator[Path]:
    """Yield an empty temporary folder that replaces `target` when the block succeeds."""
    with _staged(target) as staging:
        staging.mkdir()
        yield staging
        for path in staging.rglob("*"):
            if path.is_file():
                _flush(path)
        # A folder cannot be renamed over another, so the old one steps aside first.
        previous = target.with_name(f".{target.name}.previous")
        if target.exists():
            _remove(previous)
            target.rename(previous)
        staging.rename(target)
        _remove(previous)


def write_bytes(target: Path, data: bytes) -> None:
    with atomic_file(target) as staging:
        staging.write_bytes(data)


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, ensure_ascii=False, indent=2) + "\n")
