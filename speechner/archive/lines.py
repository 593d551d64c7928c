"""The lines of a manifest that belong to one recording, and the one result that they make together."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from math import inf

from speechner.annotation.transcript import Transcript, concatenate
from speechner.corpora.manifest import Utterance

# Manifests round their times.
_OVERLAP_ALLOWED = 0.01


def joined(lines: Sequence[Utterance], name: str) -> Utterance:
    """One result for the lines, which are in order of time. Each word has its line's speaker, if no other."""
    first = lines[0]
    transcript = concatenate([_with_line_details(line) for line in lines])
    if len(lines) == 1:
        return replace(first, id=name, transcript=transcript)
    end = max(map(_end, lines))
    return replace(
        first,
        id=name,
        transcript=transcript,
        duration=None if end == inf else end - first.offset,
        speaker=first.speaker if all(line.speaker == first.speaker for line in lines) else None,
        partial=any(line.partial for line in lines),
        extra={
            key: value
            for key, value in first.extra.items()
            if all(line.extra.get(key) == value for line in lines)
        },
    )


def updated(old: Sequence[Utterance], new: Sequence[Utterance]) -> list[Utterance]:
    """The `new` lines, with the old ones that cover other stretches of the recording, in order of time."""
    new = sorted(new, key=lambda line: line.offset)
    starts, ends = [line.offset for line in new], list(accumulate(map(_end, new), max))
    names = {line.id for line in new}

    def is_replaced(line: Utterance) -> bool:
        earlier = bisect_left(starts, _end(line) - _OVERLAP_ALLOWED)
        return line.id in names or bool(earlier and ends[earlier - 1] > line.offset + _OVERLAP_ALLOWED)

    return sorted([*(line for line in old if not is_replaced(line)), *new], key=lambda line: line.offset)


def _end(line: Utterance) -> float:
    return inf if line.duration is None else line.offset + line.duration


def _with_line_details(line: Utterance) -> Transcript:
    """Words without times share those of their line, as a guess, so that a hit can still be played."""
    words = line.words
    if words and line.audio and line.duration and line.transcript.span_of_time() is None:
        step, within = line.duration / len(words), (line.offset, line.offset + line.duration)
        times = [round(line.offset + step * rank, 3) for rank in range(len(words) + 1)]
        words = tuple(
            replace(word, start=times[rank], end=times[rank + 1], guessed=True, within=within)
            for rank, word in enumerate(words)
        )
    if line.speaker and not any(word.speaker for word in words):
        words = tuple(replace(word, speaker=line.speaker) for word in words)
    if words and words[0].glued:
        words = (replace(words[0], glued=False), *words[1:])
    return line.transcript if words is line.words else replace(line.transcript, words=words)
