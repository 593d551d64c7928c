"""brat stand-off annotation: a `.txt` file, and an `.ann` file of labelled character ranges."""

import logging
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from speechner.annotation.inline import as_label
from speechner.annotation.offsets import Range, from_offsets
from speechner.annotation.transcript import Transcript, concatenate
from speechner.corpora.corrected.standoff import corrected, parents_first
from speechner.corpora.manifest import Utterance, read_manifest
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text

log = logging.getLogger(__name__)

# brat knows no times, so an export keeps its results beside the text.
TIMES_SUFFIX = ".times.jsonl"
_ENTITY = re.compile(
    r"T(?P<id>\S*)\s+(?P<label>\S+) (?P<start>\d{1,12}) (?:\d+;\d+ )*(?P<end>\d{1,12})(?:\s+(?P<text>.*))?"
)


def read_brat(text_path: Path) -> list[Transcript]:
    """One transcript per non-blank line. Lines that an entity straddles are joined."""
    return [transcript for _, _, transcript in _passages(text_path, None) if transcript.words]


def read_brat_lines(path: Path) -> list[Utterance]:
    """From the `.ann` or the `.txt` file. A document that we exported gets its ids, audio and times back."""
    text_path, times = path.with_suffix(".txt"), path.with_suffix(TIMES_SUFFIX)
    if not times.exists():
        return [Utterance(f"{path.stem}-{rank}", item) for rank, item in enumerate(read_brat(text_path), 1)]
    originals, lines = read_manifest(times), []
    if len(read_text(text_path).rstrip().split("\n")) != max(
        (rank for rank, line in enumerate(originals, 1) if line.words), default=1
    ):
        raise SpeechnerError(
            f"{text_path} no longer has a line for each of {times.name}: mend it, or delete that"
        )
    exported = sum(1 for line in originals for _ in line.transcript.nodes())
    for first, stop, transcript in _passages(text_path, exported):
        if own := originals[first:stop]:
            whole = concatenate([line.transcript for line in own])
            joined = replace(own[0], transcript=whole)
            if len(own) > 1 and own[-1].duration is not None:
                joined = replace(joined, duration=own[-1].offset + own[-1].duration - own[0].offset)
            lines.append(corrected(joined, transcript))
    return lines


def _passages(text_path: Path, exported: int | None) -> Iterator[tuple[int, int, Transcript]]:
    """Each with the ranks of its lines. `exported` counts the entities that we wrote, if we did."""
    text = read_text(text_path, verbatim=True)
    numbered = _read_ranges(text_path.with_suffix(".ann"), text)
    ranges = [item for _, item in numbered]
    if exported is not None:
        ranges = parents_first((rank if 0 < rank <= exported else None, item) for rank, item in numbered)
    covered = {position for _, start, end in ranges for position in range(start, end)}
    starts = [0, *(match.end() for match in re.finditer("\n", text) if match.start() not in covered)]
    by_line: list[list[Range]] = [[] for _ in starts]
    for label, start, end in ranges:
        line = bisect_right(starts, start) - 1
        by_line[line].append((label, start - starts[line], end - starts[line]))
    rank = 0
    for start, end, line_ranges in zip(starts, [*starts[1:], len(text)], by_line, strict=True):
        transcript, left_out = from_offsets(text[start:end], line_ranges)
        for label, first, stop in left_out:
            words = text[start + first : start + stop]
            log.warning(
                "%s: %s %r is blank or crosses another entity, and is left out", text_path, label, words
            )
        count = text.count("\n", start, end - 1) + 1
        yield rank, rank + count, transcript
        rank += count


def _read_ranges(path: Path, text: str) -> list[tuple[int, Range]]:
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
        rank = int(match["id"]) if re.fullmatch("[0-9]{1,9}", match["id"]) else 0
        try:
            ranges.append((rank, (as_label(match["label"]), start, end)))
        except SpeechnerError as error:
            raise SpeechnerError(f"{path}, line {number}: {error}") from error
    return ranges
