"""What a file's own structure says about its length, where FFmpeg does not tell."""

import re
import struct
from enum import Enum, auto
from typing import BinaryIO

# What recorders write as a size while they do not know it yet.
_PLACEHOLDER_SIZES = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000))
_LARGEST_OGG_PAGE = 65_307


class Length(Enum):
    RIGHT = auto()
    WRONG = auto()
    CUT_SHORT = auto()


def _bytes_at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def wav_length(file: BinaryIO) -> Length | None:
    """How a WAV header's length compares with the samples that follow. None for another format."""
    end = file.seek(0, 2)
    head = _bytes_at(file, 0, 36)
    if len(head) < 36 or head[:4] not in (b"RIFF", b"RF64", b"BW64") or head[8:12] != b"WAVE":
        return None
    (whole,) = struct.unpack_from("<I", head, 4)
    position = 12
    while len(chunk := _bytes_at(file, position, 8)) == 8:
        name, size = struct.unpack("<4sI", chunk)
        position += 8
        if name == b"data":
            if head[12:16] == b"ds64":
                whole, size = struct.unpack_from("<QQ", head, 20)
            if position + size <= end:
                return Length.RIGHT if _is_end_of_samples(file, position + size, end) else Length.WRONG
            is_whole = whole + 8 == end or any(size in sizes for sizes in _PLACEHOLDER_SIZES)
            return Length.WRONG if is_whole else Length.CUT_SHORT
        position += size + size % 2
    return Length.CUT_SHORT


def _is_end_of_samples(file: BinaryIO, position: int, end: int) -> bool:
    if end - position < 8:
        return True
    following = _bytes_at(file, position, 9)
    chunk = re.match(rb"\0?[A-Za-z_][\w ]{3}(.{4})", following, re.DOTALL)
    if chunk and position + chunk.end() + int.from_bytes(chunk[1], "little") <= end:
        return True
    return following.startswith(b"ID3") or (following.startswith(b"TAG") and end - position == 128)


def ogg_is_cut_short(file: BinaryIO) -> bool:
    """A whole Ogg file ends with a whole page that is flagged as the last."""
    tail = _bytes_at(file, max(0, file.seek(0, 2) - _LARGEST_OGG_PAGE), _LARGEST_OGG_PAGE)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return True
    body = 27 + page[26]
    return not page[5] & 4 or len(page) < body + sum(page[27:body])


def mp3_states_length(file: BinaryIO) -> bool:
    """Without this header, an MP3's duration is a guess from its bit rate."""
    tag = _bytes_at(file, 0, 10)
    start = 10 + sum(byte << 7 * (3 - i) for i, byte in enumerate(tag[6:])) if tag[:3] == b"ID3" else 0
    return re.search(rb"Xing|Info|VBRI", _bytes_at(file, start, 64)) is not None
