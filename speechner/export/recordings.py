"""Results by recording, and with a time on every word, for the formats that need one or the other."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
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


def by_recording(results: Iterable[Utterance]) -> dict[str, list[Utterance]]:
    """In order of time, under distinct names that are safe for files. Lines that overlap stay apart."""
    grouped: dict[Path | str, list[Utterance]] = {}
    for line in results:
        grouped.setdefault(line.audio or (line.id if line.transcript.span_of_time() else ""), []).append(line)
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
