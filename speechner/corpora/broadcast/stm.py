"""STM: a segment per line, as `show channel speaker start end [<labels>] words`."""

import re
from pathlib import Path

from speechner.annotation.quaero import LABELS
from speechner.corpora.broadcast.conventions import spoken_words
from speechner.corpora.broadcast.segments import Segment, read_interval
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text

_TAG = re.compile(r"</?([^<>\s]*)>")
_NOBODY = ("inter_segment_gap", "excluded_region")
_IGNORED = "ignore_time_segment_in_scoring"


def read_stm(path: Path, encoding: str | None = None) -> dict[str, list[Segment]]:
    """The segments of each show, in order of time. Entity tags are dropped, since trees come from `.ne`."""
    return parse_stm(read_text(path, encoding=encoding), str(path))


def parse_stm(content: str, source: str) -> dict[str, list[Segment]]:
    shows: dict[str, list[Segment]] = {}
    for number, line in numbered_lines(content):
        if line.startswith(";;"):
            continue
        fields = line.split(maxsplit=5)
        try:
            if len(fields) < 5:
                raise SpeechnerError("expected show, channel, speaker, start, end, then the words")
            start, end = read_interval(*fields[3:5])
        except SpeechnerError as error:
            raise SpeechnerError(f"{source}, line {number}: {error}") from error
        show, speaker, text = fields[0], fields[2], "".join(fields[5:])
        segments = shows.setdefault(show, [])
        if speaker.lower() not in _NOBODY and _IGNORED not in text.lower():
            text = _TAG.sub(lambda tag: " " if not tag.start() or tag[1] in LABELS else tag[0], text)
            segments.append(Segment(start, end, tuple(spoken_words(text)), speaker))
    return {show: sorted(segments, key=lambda segment: segment.start) for show, segments in shows.items()}
