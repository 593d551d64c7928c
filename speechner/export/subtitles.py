"""SRT and WebVTT. A cue ends at a pause, and never inside an entity."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from speechner.annotation.events import Open, to_events
from speechner.annotation.pieces import pieces, seconds_between
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import timed

_LINE_LENGTH = 42
_MAX_SECONDS = 7.0
_MIN_SECONDS = 0.001
_WORD_JOINER = "\u2060"


def to_srt(lines: Sequence[Utterance]) -> Iterator[str]:
    """The outermost entities are in bold."""
    for rank, (start, end, cue) in enumerate(_cues(lines), 1):
        roots = cue.with_entities(replace(root, children=()) for root in cue.entities)
        # SRT has no escapes, but an invisible character keeps a player from seeing markup.
        text = _marked(
            roots, lambda word: re.sub(r"(?<=[<{&])|(?=>)", _WORD_JOINER, word), lambda _: "<b>", "</b>"
        )
        yield f"{rank}\n{_stamp(start, ',')} --> {_stamp(end, ',')}\n{text}\n\n"


def to_vtt(lines: Sequence[Utterance]) -> Iterator[str]:
    """A label's parts are classes, so `::cue(.loc)` styles every place."""
    yield "WEBVTT\n\n"
    for start, end, cue in _cues(lines):
        text = _marked(cue, lambda word: html.escape(word, quote=False), lambda label: f"<c.{label}>", "</c>")
        yield f"{_stamp(start, '.')} --> {_stamp(end, '.')}\n{text}\n\n"


def _cues(lines: Sequence[Utterance]) -> Iterator[tuple[float, float, Transcript]]:
    for line in lines:
        if line.words and line.duration and line.transcript.span_of_time() is None:
            yield line.offset, line.offset + line.duration, line.transcript
        else:
            for cue in _cut(timed(line)):
                start, end = cue.span_of_time() or (0.0, 0.0)
                yield start, max(end, start + _MIN_SECONDS), cue


def _cut(transcript: Transcript) -> Iterator[Transcript]:
    lengths = [*accumulate((len(word.text) + (not word.glued) for word in transcript.words), initial=0)]

    def fits(first: int, stop: int) -> bool:
        short = lengths[stop] - lengths[first] <= 2 * _LINE_LENGTH
        return short and seconds_between(transcript, first, stop) <= _MAX_SECONDS

    return (transcript.sliced(*span) for span in pieces(transcript, fits))


def _marked(
    cue: Transcript, escape: Callable[[str], str], opening: Callable[[str], str], closing: str
) -> str:
    """A long cue is broken at the first space past its middle."""
    length = len(cue.text)
    text, waiting, written, broken = "", "", 0, length <= _LINE_LENGTH
    for event in to_events(cue):
        if isinstance(event, Open):
            waiting += opening(event.label)
        elif isinstance(event, Word):
            if written and not event.glued:
                breaks = not broken and written + len(event.text) / 2 >= length / 2
                text, written, broken = text + ("\n" if breaks else " "), written + 1, broken or breaks
            text, waiting, written = text + waiting + escape(event.text), "", written + len(event.text)
        else:
            text += closing
    return text


def _stamp(seconds: float, mark: str) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{mark}{milliseconds % 1000:03}"
