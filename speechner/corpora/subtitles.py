"""SRT and WebVTT. A file gives one line, since a sentence or a name may run from one cue into the next.

The parsers on PyPI drop WebVTT's inline timestamps, and all voices of a cue but the first.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from speechner.annotation.transcript import Transcript, Word
from speechner.audio.folders import recording_beside
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance
from speechner.corpora.timed_text import segment_piece, words_of
from speechner.errors import SpeechnerError

_STAMP = r"(?:\d{1,4}:)?\d\d?:\d\d?(?:[.,:]\d{1,6})?"
# whisper.cpp and Whisper print their segments as `[start --> end] text`.
_TIMING = re.compile(rf"\[?(?P<start>{_STAMP})\s*-+>\s*(?P<end>{_STAMP})(?:\](?P<text>.*)|\s.*)?")
_STYLES = "b|i|u|s|c|v|font|lang|ruby|span"
_MARKUP = re.compile(
    rf"<(?P<time>{_STAMP})>|<v(?:\.[^\s<>]*)?\s(?P<voice>[^<>]*)>|(?P<voice_end></v>)|(?P<break><br ?/?>)"
    rf"|<rt>[^<]*(?:</rt>)?|</?(?:{_STYLES})(?:[.\s][^<>]*)?>|\{{\\[^{{}}]*\}}",
    re.IGNORECASE,
)
# How WhisperX and whisper.cpp write a speaker. Our own SRT follows WhisperX.
_SPEAKER = re.compile(r"\s*(?:\[([^\[\]]{1,200})\]:|\(speaker (\d+)\))")
_DIALOGUE_DASH = re.compile(r"^\s*(?:[-–—](?!\d)|>>)\s*")
_NOT_CUES = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_UNDERLINED = re.compile(r"<u>([^<>]*)</u>")
_TOUCHING_SECONDS = 0.05


@dataclass
class _Cue:
    start: float
    end: float
    lines: list[str]


def read_subtitles(file: InputFile) -> list[Utterance]:
    """Words share their cue's time and are marked as guessed, unless the cue times each of them."""
    cues = _underlined_words(sorted(_cues(file), key=lambda cue: cue.start))
    try:
        words = words_of([piece for cue in _without_repeats(cues) for piece in _pieces(cue)])
    except SpeechnerError as error:
        raise SpeechnerError(f"{file.name}: {error}") from error
    header = re.match(r"WEBVTT.*(?:\n.+)*?\nLanguage: *([\w-]+)", file.head)
    line = Utterance(
        file.stem, Transcript(words), recording_beside(file.unpacked_path) if file.path else None
    )
    return [line.in_language(header and header[1])]


def _cues(file: InputFile) -> list[_Cue]:
    cues: list[_Cue] = []
    lines = [line.strip() for line in file.text.split("\n")]
    is_vtt, in_cue = file.head.startswith("WEBVTT"), False
    for index, (before, line, after) in enumerate(zip(["", *lines], lines, [*lines[1:], ""], strict=False)):
        place = f"{file.name}, line {index + 1}"
        if timing := _TIMING.fullmatch(line):
            start, end = _seconds(timing["start"]), _seconds(timing["end"])
            if end < start:
                raise SpeechnerError(f"{place}: this cue ends before it starts")
            cues.append(_Cue(start, end, [timing["text"]] if timing["text"] else []))
            in_cue = True
        elif re.match(r"[-\d:.,]+\s*-->", line) and ":" in line:
            raise SpeechnerError(f"{place}: expected times such as 00:01:02,500 --> 00:01:04,000")
        elif is_vtt and not before and _NOT_CUES.match(line):
            in_cue = False
        elif line and not (_TIMING.fullmatch(after) and (line.isdigit() or (is_vtt and not before))):
            if in_cue:
                cues[-1].lines.append(line)
            elif not is_vtt and not line.isdigit():
                raise SpeechnerError(f"{place}: not subtitles: this text comes before the times of any cue")
    return cues


def _seconds(stamp: str) -> float:
    clock, _, fraction = re.sub(r"^(\d+:\d+:\d+):", r"\1.", stamp).replace(",", ".").partition(".")
    whole = sum(int(part) * 60**rank for rank, part in enumerate(reversed(clock.split(":"))))
    return float(f"{whole}.{fraction or 0}")


def _underlined_words(cues: list[_Cue]) -> list[_Cue]:
    """With `--highlight_words`, Whisper and WhisperX repeat a cue for each word, which they underline."""
    texts = [" ".join(cue.lines) for cue in cues]
    marks = [_UNDERLINED.search(text) for text in texts]
    bare = [_MARKUP.sub("", text) for text in texts]
    repeated = sum(text == following for text, following in pairwise(bare))
    if not repeated or 3 * min(repeated, sum(map(bool, marks))) < len(cues):
        return cues
    underlined = {text for text, mark in zip(bare, marks, strict=True) if mark}
    kept = []
    for cue, text, own, mark in zip(cues, texts, bare, marks, strict=True):
        if mark:
            speaker = _SPEAKER.match(text)
            kept.append(replace(cue, lines=[(speaker[0] if speaker else "") + mark[1]]))
        elif own not in underlined:
            kept.append(cue)
    return kept


def _without_repeats(cues: list[_Cue]) -> Iterator[_Cue]:
    """Rolling captions show a line again above the next one, or again with more words.

    A cue that only repeats the last one may be a real repetition, so a file counts as rolling only if some
    cue carries a line over and adds to it, and most cues repeat something.
    """
    shown = [[" ".join(_MARKUP.sub("", line).split()) for line in cue.lines] for cue in cues]
    repeats = [0] * len(cues)
    for index in range(1, len(cues)):
        if cues[index].start - cues[index - 1].end <= _TOUCHING_SECONDS:
            repeats[index] = _repeated_words(shown[index - 1], shown[index])
    grows = any(0 < count < len(" ".join(lines).split()) for count, lines in zip(repeats, shown, strict=True))
    rolling = grows and sum(map(bool, repeats)) >= max(2, (len(cues) - 1) / 2)
    for cue, lines, count in zip(cues, shown, repeats, strict=True):
        kept = []
        for line, text in zip(cue.lines, lines, strict=True):
            words, skipped = text.split(), count * rolling
            if not skipped or len(words) > skipped:
                voice = "".join(match[0] for match in _MARKUP.finditer(line) if match["voice"])
                kept.append(voice + " ".join(words[skipped:]) if skipped else line)
            count = max(0, count - len(words))
        yield replace(cue, lines=kept)


def _repeated_words(before: list[str], lines: list[str]) -> int:
    """How many of a cue's first words were the last lines of the cue before it."""
    words = " ".join(lines).split()
    # No screen shows more lines.
    for first in range(max(0, len(before) - 4), len(before)):
        earlier = " ".join(before[first:]).split()
        if words[: len(earlier)] == earlier:
            return len(earlier)
    return 0


def _pieces(cue: _Cue) -> Iterator[Word]:
    """A piece for each stretch between two inline timestamps that has one voice."""
    text = " ".join(_DIALOGUE_DASH.sub("", line) for line in cue.lines)
    speaker = None
    if named := _SPEAKER.match(text):
        speaker, text = _unescaped(named[1] or named[2]).strip() or None, text[named.end() :]
    # Each stretch has its start, and the voices and texts in it.
    stretches: list[tuple[float, list[tuple[str | None, list[str]]]]] = [(cue.start, [(speaker, [])])]
    position = 0
    for match in _MARKUP.finditer(text):
        start, turns = stretches[-1]
        turns[-1][1].append(text[position : match.start()] + " " * bool(match["break"]))
        position = match.end()
        if match["time"]:
            stretches.append((min(max(_seconds(match["time"]), start), cue.end), [(speaker, [])]))
        elif match["voice"] or match["voice_end"]:
            speaker = " ".join(html.unescape(match["voice"] or "").split()) or None
            turns[-1][1].append(" ")
            turns.append((speaker, []))
    stretches[-1][1][-1][1].append(text[position:])
    written = " "
    for (start, turns), end in zip(stretches, [*(time for time, _ in stretches[1:]), cue.end], strict=True):
        texts = [(voice, _unescaped("".join(parts))) for voice, parts in turns]
        for voice, own in texts:
            if own.strip():
                piece = segment_piece(own, start, end, voice)
                glued = not (written[-1].isspace() or own[0].isspace())
                yield replace(piece, glued=glued)
            written = own or written


def _unescaped(text: str) -> str:
    """Only whole references count, so `R&D` and `a&copy` stay. Our own SRT hides markup with U+2060."""
    return re.sub(r"&#?\w{1,32};", lambda match: html.unescape(match[0]), text).replace("\u2060", "")
