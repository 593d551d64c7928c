"""Reading text files as users save them."""

import codecs
import gzip
import io
import json
import logging
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from speechner.errors import SpeechnerError
from speechner.storage.inputs import note_input
from speechner.storage.signatures import binary_kind

log = logging.getLogger(__name__)

MAX_TEXT_BYTES = 2**30
_BLOCK_BYTES, _MAX_LINE_BYTES = 2**21, 2**24
# Real text shrinks 3 to 50 times. A small file may shrink more, as it costs little to unpack.
_MAX_COMPRESSION, _ALWAYS_UNPACKED = 200, 2**25
# One stray byte makes a UTF-8 file look like Windows-1252, and ftfy's `fix_encoding` then misses words such
# as `Œuvre`. No real Windows-1252 text holds these sequences.
_SURELY_UTF8 = re.compile(rb"[\xc2-\xc5\xce-\xd1\xd7-\xd9][\x80-\xbf]|[\xe2-\xe7\xf0][\x80-\xbf]{2}")
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def decode_text(data: bytes, source: str, *, verbatim: bool = False, encoding: str | None = None) -> str:
    """Bytes to NFC text with LF line ends. `verbatim` keeps both as saved, for formats that hold offsets.

    Without an `encoding`, valid UTF-8 is always UTF-8. UTF-16 needs its byte order mark, and any other
    byte is Windows-1252. Raises SpeechnerError, naming `source`, for what is not text.
    """
    if kind := binary_kind(data):
        raise SpeechnerError(f"{source}: not text: it is {kind}")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        text, found = (data.decode(encoding), encoding) if encoding else _guess_encoding(data)
    except LookupError as error:
        raise SpeechnerError(f"{source}: there is no encoding named {encoding!r}") from error
    except UnicodeError as error:
        raise SpeechnerError(f"{source}: not text in {encoding or 'UTF-16'}, or cut short") from error
    if "\0" in text:
        raise SpeechnerError(f"{source}: not text in UTF-8, Latin-1 or UTF-16 with a byte order mark")
    if not encoding and not found.startswith("utf") and _SURELY_UTF8.search(data):
        log.warning("%s mixes UTF-8 with another encoding, or is cut inside a character", source)
        text = data.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES)
    if verbatim:
        return text
    # Files that were joined keep a byte order mark at the start of each part.
    return re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text)).replace("\n\ufeff", "\n")


def _guess_encoding(data: bytes) -> tuple[str, str]:
    # ftfy would give the same for UTF-8, but importing it slows the start of every command.
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8"), "utf-8"
    import ftfy

    return ftfy.guess_bytes(data)


def unpacked_limit(packed_bytes: int) -> int:
    """The most bytes that a compressed file of this size may hold."""
    return min(MAX_TEXT_BYTES, max(_ALWAYS_UNPACKED, _MAX_COMPRESSION * packed_bytes))


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if its name ends with `.gz`."""
    with _reading(path):
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise SpeechnerError(f"{path}: larger than the limit of 1 GiB for a text file; split it")
        data = path.read_bytes()
        if path.suffix.lower() != ".gz":
            return data
        with gzip.open(io.BytesIO(data)) as file:
            # Seeking measures the content without holding it.
            if file.seek((limit := unpacked_limit(len(data))) + 1) > limit:
                raise _unpacks_too_far(path, limit)
            file.seek(0)
            return file.read()


def _unpacks_too_far(path: Path, limit: int) -> SpeechnerError:
    return SpeechnerError(
        f"{path}: it unpacks to more than {limit // 2**20} MiB, the limit for a file of its "
        "size; unpack it yourself, or split it"
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    note_input(path)
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SpeechnerError(f"{path}: not a whole gzip file") from error
    except OSError as error:
        raise SpeechnerError(f"{path}: {error.strerror}") from error


def read_text(path: Path, *, verbatim: bool = False, encoding: str | None = None) -> str:
    return decode_text(read_bytes(path), str(path), verbatim=verbatim, encoding=encoding)


def text_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """As `read_text`, for a file of any size: blocks of whole lines, each with its first line's number."""
    is_packed = path.suffix.lower() == ".gz"
    with _reading(path), gzip.open(path) if is_packed else path.open("rb") as file:
        limit = max(_ALWAYS_UNPACKED, _MAX_COMPRESSION * path.stat().st_size)
        number, held, size = 1, b"", 0
        for rank, data in enumerate(_without_utf16(cast(IO[bytes], file), path)):
            if not rank and (kind := binary_kind(data)):
                raise SpeechnerError(f"{path}: not text: it is {kind}")
            if is_packed and (size := size + len(data)) > limit:
                raise _unpacks_too_far(path, limit)
            held += data
            # A last carriage return may be half of a line end.
            if end := held.rfind(b"\n") + 1 or held.rfind(b"\r", 0, -1) + 1:
                yield number, (text := decode_text(held[:end], str(path)))
                number, held = number + text.count("\n"), held[end:]
            if len(held) > _MAX_LINE_BYTES:
                raise SpeechnerError(f"{path}, line {number}: longer than the limit of 16 MiB for a line")
        if held:
            yield number, decode_text(held, str(path))


def _without_utf16(file: IO[bytes], path: Path) -> Iterator[bytes]:
    """The file's bytes. UTF-16 becomes UTF-8, so that it can be cut at any line end."""
    first = file.read(_BLOCK_BYTES)
    blocks = chain([first], iter(partial(file.read, _BLOCK_BYTES), b""))
    if not first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        yield from blocks
        return
    try:
        yield from map(str.encode, codecs.iterdecode(blocks, "utf-16"))
    except UnicodeError as error:
        raise SpeechnerError(f"{path}: not text in UTF-16, or cut short") from error


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The non-blank lines, stripped, each with its number counted from 1."""
    return [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def parse_json(text: str, source: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        raise SpeechnerError(f"{source}: not valid JSON ({error.msg}, {place})") from error
    except RecursionError as error:
        raise SpeechnerError(f"{source}: JSON nested too deeply") from error
    except ValueError as error:
        raise SpeechnerError(f"{source}: a number in this JSON has too many digits") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def json_records(text: str, source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects of JSON Lines, of one array or of one indented object, each after its place in the file."""
    if re.match(r"\s*(\[\s*[{\]]|\{[ \t]*\n)", text):
        content = parse_json(text, source)
        items = content if isinstance(content, list) else [content]
        records = ((f"item {rank}", item) for rank, item in enumerate(items, 1))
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
