"""What a file's own structure says about its length and its sound, where FFmpeg does not tell."""

import re
import struct
from collections.abc import Iterator
from enum import Enum, auto
from typing import BinaryIO

# What recorders write as a size while they do not know it yet.
_PLACEHOLDER_SIZES = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 0x100000000))
_LARGEST_OGG_PAGE = 65_307
_SHORTEST_JOINED_MP3 = 2000
_TAG = re.compile(rb"ID3[\x02-\x04]\0.(?P<id3>[\0-\x7f]{4})|APETAGEX.{4}(?P<ape>.{4})|TAG", re.DOTALL)


class Length(Enum):
    RIGHT = auto()
    WRONG = auto()
    CUT_SHORT = auto()


def _bytes_at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def _is_wav(head: bytes) -> bool:
    return len(head) == 36 and head[:4] in (b"RIFF", b"RF64", b"BW64") and head[8:12] == b"WAVE"


def _wav_chunks(file: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's name, with the position and the stated size of its content."""
    position = 12
    while len(chunk := _bytes_at(file, position, 8)) == 8:
        name, size = struct.unpack("<4sI", chunk)
        yield name, position + 8, size
        position += 8 + size + size % 2


def wav_rate_and_channels(file: BinaryIO) -> tuple[int, int] | None:
    """What a WAV header states. None for another format."""
    if _is_wav(_bytes_at(file, 0, 36)):
        for name, position, _ in _wav_chunks(file):
            if name == b"fmt " and len(content := _bytes_at(file, position, 8)) == 8:
                _, channels, rate = struct.unpack("<HHI", content)
                return rate, channels
    return None


def wav_length(file: BinaryIO) -> Length | None:
    """How a WAV header's length compares with the samples that follow. None for another format."""
    end = file.seek(0, 2)
    head = _bytes_at(file, 0, 36)
    if not _is_wav(head):
        return None
    (whole,) = struct.unpack_from("<I", head, 4)
    for name, position, size in _wav_chunks(file):
        if name == b"data":
            if head[12:16] == b"ds64":
                whole, size = struct.unpack_from("<QQ", head, 20)
            if position + size <= end:
                return Length.RIGHT if _is_end_of_samples(file, position + size, end) else Length.WRONG
            is_whole = whole + 8 == end or any(size in sizes for sizes in _PLACEHOLDER_SIZES)
            return Length.WRONG if is_whole else Length.CUT_SHORT
    return Length.CUT_SHORT


def _is_end_of_samples(file: BinaryIO, position: int, end: int) -> bool:
    if end - position < 8:
        return True
    following = _bytes_at(file, position, 9)
    chunk = re.match(rb"\0?[A-Za-z_][\w ]{3}(.{4})", following, re.DOTALL)
    if chunk and position + chunk.end() + int.from_bytes(chunk[1], "little") <= end:
        return True
    return following.startswith(b"ID3") or (following.startswith(b"TAG") and end - position == 128)


def _last_ogg_page(file: BinaryIO) -> bytes:
    tail = _bytes_at(file, max(0, file.seek(0, 2) - _LARGEST_OGG_PAGE), _LARGEST_OGG_PAGE)
    return tail[tail.rfind(b"OggS\0") :]


def ogg_is_cut_short(file: BinaryIO) -> bool:
    """A whole Ogg file ends with a whole page that is flagged as the last."""
    page = _last_ogg_page(file)
    if len(page) < 27:
        return True
    body = 27 + page[26]
    return not page[5] & 4 or len(page) < body + sum(page[27:body])


def ogg_is_chained(file: BinaryIO) -> bool:
    """Whether Ogg files were joined, as in a recorded web radio: it ends with a stream that began later."""
    serial = _last_ogg_page(file)[14:18]
    first_pages = re.findall(rb"OggS\0\x02.{8}(.{4})", _bytes_at(file, 0, 1024), re.DOTALL)
    return len(serial) == 4 and serial not in first_pages


def tags_length(data: bytes) -> int:
    """The length of the ID3 and APE tags with which `data` starts. It may pass the end of `data`."""
    position = 0
    while tag := _TAG.match(data, position):
        if tag["id3"]:
            position += 10 + sum(byte << 7 * (3 - i) for i, byte in enumerate(tag["id3"]))
        else:
            position += 32 + int.from_bytes(tag["ape"], "little") if tag["ape"] else 128
    return position


def mp3_states_length(file: BinaryIO) -> bool:
    """Without this header, an MP3's duration is a guess. In joined files, it covers only the first."""
    start = tags_length(_bytes_at(file, 0, 10))
    frame = _bytes_at(file, start, 64)
    # The flags say that a count of frames follows, and then one of bytes.
    if counts := re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", frame, re.DOTALL):
        end = start + int.from_bytes(counts[1], "big")
        return end + tags_length(_bytes_at(file, end, 4096)) + _SHORTEST_JOINED_MP3 > file.seek(0, 2)
    return re.search(rb"Xing|Info|VBRI", frame) is not None
