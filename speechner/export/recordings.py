"""Results by recording, and with a time on every word, for the formats that need one or the other."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count, pairwise
from pathlib import Path
from urllib.parse import quote

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance, file_ids
from speechner.corpora.speakers import with_line_speaker
from speechner.errors import SpeechnerError

_MAX_NAME = 120
# Manifests round their times.
_OVERLAP_ALLOWED = 0.002


def timed(line: Utterance) -> Transcript:
    """The line's transcript, in which a word with no time shares the pause in which it stands, as guessed.

    Raises `SpeechnerError` if no word has a time.
    """
    transcript = line.transcript
    if transcript.words and transcript.span_of_time() is None:
        raise SpeechnerError(f"{line.id} has no word times, which this needs: decode its audio first")
    words, clock = list(transcript.words), line.offset
    waiting: list[int] = []
    for index, word in enumerate([*words, None]):
        if word is not None and (word.start is None or word.end is None):
            waiting.append(index)
            continue
        until = max(clock, line.offset + (line.duration or 0) if word is None else word.start or 0.0)
        for rank, other in enumerate(waiting):
            start, end = (clock + (until - clock) * share / len(waiting) for share in (rank, rank + 1))
            words[other] = replace(words[other], start=start, end=end, guessed=True, within=(clock, until))
        waiting, clock = [], (word and word.end) or clock
    return replace(transcript, words=tuple(words))


def attributed(line: Utterance) -> Utterance:
    """The line, with its own speaker on its words if they have none."""
    return replace(line, transcript=with_line_speaker(line))


def tells_speakers_apart(lines: Sequence[Utterance]) -> bool:
    """Whether words have speakers, or the lines have several. A lone one only says whose clip it is."""
    return len({line.speaker for line in lines if line.words}) > 1 or any(
        word.speaker for line in lines for word in line.words
    )


def as_heard(line: Utterance) -> Transcript:
    """The transcript with what the line knows and its words lack: a speaker, and the times of its segment."""
    transcript = with_line_speaker(line)
    if transcript.span_of_time() or not (line.offset or line.duration):
        return transcript
    end = line.offset + (line.duration or 0.0)
    return replace(
        transcript, words=tuple(replace(word, start=line.offset, end=end) for word in transcript.words)
    )


def source_of(line: Utterance) -> Path | str:
    """What the lines of one recording share. It is empty for plain text."""
    return line.audio or (line.id if line.transcript.span_of_time() else "")


class RecordingTitles:
    """A distinct title for each recording, given as the results come."""

    def __init__(self) -> None:
        self._titles: dict[Path | str, str] = {}
        self._copies: Counter[str] = Counter()

    def of(self, line: Utterance) -> str:
        if (source := source_of(line)) not in self._titles:
            # An id is the file's path where two files share a stem.
            title = line.audio.stem if line.audio and not line.id.endswith(line.audio.name) else line.id
            self._copies[title] += 1
            self._titles[source] = title + f"#{self._copies[title]}" * (self._copies[title] > 1)
        return self._titles[source]


def as_field(name: str) -> str:
    """For a format whose fields are parted by spaces."""
    return "_".join(name.split()) or "_"


def recording_names(lines: Sequence[Utterance]) -> list[str]:
    """For each line, a name with no space that no other recording has."""
    sources = [Path(os.path.normpath(line.audio.absolute())) if line.audio else line.id for line in lines]
    by_path = file_ids((source for source in sources if isinstance(source, Path)), Path())
    names: dict[Path | str, str] = {}
    taken: set[str] = set()
    for line, source in zip(lines, sources, strict=True):
        if source not in names:
            by_id = isinstance(source, str) or line.id.endswith(source.name)
            wanted = as_field(line.id if by_id else by_path[Path(source)])
            candidates = chain([wanted], (f"{wanted}#{rank}" for rank in count(2)))
            names[source] = next(name for name in candidates if name not in taken)
            taken.add(names[source])
    return [names[source] for source in sources]


def by_recording(results: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    """In order of time, under distinct names that are safe for files. Lines that overlap stay apart."""
    grouped: dict[Path | str, list[Utterance]] = {}
    for line in results:
        grouped.setdefault(source_of(line), []).append(line)
    named: dict[str, list[Utterance]] = {}
    taken: set[str] = set()
    for source, lines in grouped.items():
        lines.sort(key=lambda line: line.offset)
        overlap = source and any(
            a.offset + (a.duration or 0) > b.offset + _OVERLAP_ALLOWED or a.offset == b.offset
            for a, b in pairwise(lines)
        )
        for own in [[line] for line in lines] if overlap else [lines]:
            title = own[0].id if len(own) == 1 else Path(source).stem or "text"
            stem = name = re.sub(r"[^\w @#.,+=()-]", "_", title).lstrip(". ")[:_MAX_NAME] or "_"
            copies = 1
            while name.lower() in taken:
                copies += 1
                name = f"{stem}#{copies}"
            taken.add(name.lower())
            named[name] = own
    return named


def link_to(audio: Path, folder: Path | None) -> str:
    """As a URL, relative to `folder` if there is one."""
    if folder is None:
        return audio.absolute().as_uri()
    return "./" + quote(os.fsencode(Path(os.path.relpath(audio.absolute(), folder.resolve())).as_posix()))
