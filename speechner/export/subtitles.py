"""SRT and WebVTT. A cue ends at a pause or at a change of speaker, and never inside an entity."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from speechner.annotation.events import Open, to_events
from speechner.annotation.paragraphs import split_turns
from speechner.annotation.pieces import pieces, seconds_between
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import attributed, tells_speakers_apart, timed
from speechner.export.wording import printable

_LINE_LENGTH = 42
_MAX_SECONDS = 7.0
_MIN_SECONDS = 0.001
_WORD_JOINER = "\u2060"
_ROUND_BRACKETS = str.maketrans("[]", "()")


class _Cue(NamedTuple):
    start: float
    end: float
    speaker: str | None
    transcript: Transcript


def to_srt(lines: Sequence[Utterance]) -> Iterator[str]:
    """The outermost entities are in bold. A speaker is written as WhisperX does: `[Lina]: `."""
    # A name on the screen is noise if the manifest merely says whose clip this is.
    named = tells_speakers_apart(lines)
    cues = _cues([attributed(line) if named else line for line in lines], _srt_name)
    for rank, (start, end, speaker, cue) in enumerate(cues, 1):
        roots = cue.with_entities(replace(root, children=()) for root in cue.entities)
        name = _srt_name(speaker)
        text = _srt_text(name) + _marked(roots, _srt_text, lambda _: "<b>", "</b>", len(name))
        yield f"{rank}\n{_stamp(start, ',')} --> {_stamp(end, ',')}\n{text}\n\n"


def _srt_name(speaker: str | None) -> str:
    return f"[{printable(speaker).translate(_ROUND_BRACKETS)}]: " if speaker else ""


def _srt_text(text: str) -> str:
    """SRT has no escapes, but an invisible character keeps a player from seeing markup."""
    return re.sub(r"(?<=[<{&])|(?=>)", _WORD_JOINER, text)


def to_vtt(lines: Sequence[Utterance]) -> Iterator[str]:
    """A label's parts are classes, so `::cue(.loc)` styles every place. A speaker is a voice."""
    yield "WEBVTT\n\n"
    escape = partial(html.escape, quote=False)
    for start, end, speaker, cue in _cues([attributed(line) for line in lines], lambda speaker: ""):
        text = _marked(cue, escape, lambda label: f"<c.{label}>", "</c>")
        if speaker:
            text = f"<v {escape(printable(speaker))}>{text}</v>"
        yield f"{_stamp(start, '.')} --> {_stamp(end, '.')}\n{text}\n\n"


def _cues(lines: Sequence[Utterance], shown_name: Callable[[str | None], str]) -> list[_Cue]:
    """In the order in which they start. Those of speakers who talk at once are on the screen together."""
    cues = []
    for line in lines:
        if line.words and line.duration and line.transcript.span_of_time() is None:
            cues += [
                _Cue(line.offset, line.offset + line.duration, *turn) for turn in split_turns(line.transcript)
            ]
            continue
        for speaker, turn in split_turns(timed(line)):
            for cue in _cut(turn, max(_LINE_LENGTH, 2 * _LINE_LENGTH - len(shown_name(speaker)))):
                start, end = cue.span_of_time() or (0.0, 0.0)
                cues.append(_Cue(start, max(end, start + _MIN_SECONDS), speaker, cue))
    return sorted(cues, key=lambda cue: cue.start) if any(cue.speaker for cue in cues) else cues


def _cut(transcript: Transcript, longest: int) -> Iterator[Transcript]:
    lengths = [*accumulate((len(word.text) + (not word.glued) for word in transcript.words), initial=0)]

    def fits(first: int, stop: int) -> bool:
        short = lengths[stop] - lengths[first] <= longest
        return short and seconds_between(transcript, first, stop) <= _MAX_SECONDS

    return (transcript.sliced(*span) for span in pieces(transcript, fits))


def _marked(
    cue: Transcript,
    escape: Callable[[str], str],
    opening: Callable[[str], str],
    closing: str,
    indent: int = 0,
) -> str:
    """A long cue is broken at the first space past its middle. `indent` characters precede its text."""
    length = indent + len(cue.text)
    text, waiting, written, broken = "", "", indent, length <= _LINE_LENGTH
    for event in to_events(cue):
        if isinstance(event, Open):
            waiting += opening(event.label)
        elif isinstance(event, Word):
            if written > indent and not event.glued:
                breaks = not broken and written + len(event.text) / 2 >= length / 2
                text, written, broken = text + ("\n" if breaks else " "), written + 1, broken or breaks
            text, waiting, written = text + waiting + escape(event.text), "", written + len(event.text)
        else:
            text += closing
    return text


def _stamp(seconds: float, mark: str) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{mark}{milliseconds % 1000:03}"
