"""Reading text files as users save them."""

import gzip
import json
import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from speechner.errors import SpeechnerError

MAX_TEXT_BYTES = 2**30


def decode_text(data: bytes, source: str, *, verbatim: bool = False, encoding: str | None = None) -> str:
    """Bytes to NFC text with LF line ends. `verbatim` keeps both as saved, for formats that hold offsets."""
    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(data, cp_isolation=encodings, threshold=1.0).best()
    if match is None:
        raise SpeechnerError(f"{source}: not text in {encoding or 'UTF-8, UTF-16 or Latin-1'}")
    return str(match) if verbatim else re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", str(match)))


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise SpeechnerError(f"{path}: larger than the limit of 1 GiB for a text file; split it")
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as file:
            if len(data := file.read(MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
                raise SpeechnerError(f"{path}: it unpacks to more than the limit of 1 GiB; split it")
        return data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SpeechnerError(f"{path}: not a whole gzip file") from error
    except OSError as error:
        raise SpeechnerError(f"{path}: {error.strerror}") from error


def read_text(path: Path, *, verbatim: bool = False, encoding: str | None = None) -> str:
    return decode_text(read_bytes(path), str(path), verbatim=verbatim, encoding=encoding)


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The non-blank lines, stripped, each with its number counted from 1."""
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def parse_json(text: str, source: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise SpeechnerError(f"{source}: not valid JSON ({error.msg}, column {error.colno})") from error
    except RecursionError as error:
        raise SpeechnerError(f"{source}: JSON nested too deeply") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def json_records(text: str, source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects of JSON Lines, or of one JSON array, each after its place for error messages."""
    if re.match(r"\s*\[\s*\{", text):
        records = ((f"item {rank}", item) for rank, item in enumerate(parse_json(text, source), 1))
    else:
        records = (
            (f"line {number}", parse_json(line, f"{source}, line {number}"))
            for number, line in numbered_lines(text)
        )
    for place, record in records:
        if not isinstance(record, dict):
            raise SpeechnerError(f"{source}, {place}: expected a JSON object")
        yield f"{source}, {place}", record


def json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    return json_records(read_text(path), str(path))
