"""brat stand-off annotation: a `.txt` file, and an `.ann` file of labelled character ranges."""

import logging
import re
from bisect import bisect_right
from pathlib import Path

from speechner.annotation.offsets import Range, from_offsets
from speechner.annotation.transcript import Transcript
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text

log = logging.getLogger(__name__)

_ENTITY = re.compile(r"T\S*\s+(?P<label>\S+) (?P<start>\d+) (?:\d+;\d+ )*(?P<end>\d+)(?:\s+(?P<text>.*))?")


def read_brat(text_path: Path) -> list[Transcript]:
    """One transcript per non-blank line. Lines that an entity straddles are joined."""
    text = read_text(text_path, verbatim=True)
    ranges = _read_ranges(text_path.with_suffix(".ann"), text)
    covered = {position for _, start, end in ranges for position in range(start, end)}
    starts = [0, *(match.end() for match in re.finditer("\n", text) if match.start() not in covered)]
    by_line: list[list[Range]] = [[] for _ in starts]
    for label, start, end in ranges:
        line = bisect_right(starts, start) - 1
        by_line[line].append((label, start - starts[line], end - starts[line]))
    transcripts = []
    for start, end, line_ranges in zip(starts, [*starts[1:], len(text)], by_line, strict=True):
        transcript, left_out = from_offsets(text[start:end], line_ranges)
        for label, first, stop in left_out:
            words = text[start + first : start + stop]
            log.warning(
                "%s: %s %r is blank or crosses another entity, and is left out", text_path, label, words
            )
        if transcript.words:
            transcripts.append(transcript)
    return transcripts


def _read_ranges(path: Path, text: str) -> list[Range]:
    ranges = []
    for number, line in numbered_lines(read_text(path)):
        if not line.startswith("T"):
            continue
        match = _ENTITY.fullmatch(line)
        if not match:
            raise SpeechnerError(f"{path}, line {number}: expected an id, a label, a start and an end")
        start, end = int(match["start"]), int(match["end"])
        quoted = (match["text"] or "").split()
        if end > len(text) or (quoted and text[start:end].split()[:1] != quoted[:1] and ";" not in line):
            raise SpeechnerError(
                f"{path}, line {number}: the text has {text[start:end]!r} at these offsets, "
                f"not {match['text']!r}; were its line ends or accents rewritten after labelling?"
            )
        ranges.append((match["label"], start, end))
    return ranges
