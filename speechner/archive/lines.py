"""The lines of a manifest that belong to one recording, and the one result that they make together."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from math import inf

from speechner.annotation.transcript import Transcript, concatenate
from speechner.corpora.manifest import Utterance
from speechner.corpora.speakers import with_line_speaker

# Manifests round their times.
_OVERLAP_ALLOWED = 0.01


def joined(lines: Sequence[Utterance], name: str) -> Utterance:
    """One result for the lines, which are in order of time. Each word has its line's speaker, if no other."""
    first = lines[0]
    if len(lines) == 1:
        return replace(first, id=name, transcript=_with_line_details(first))
    transcript = concatenate([_with_line_details(line) for line in lines])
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
    return sorted([*outside(old, new), *new], key=lambda line: line.offset)


def outside(lines: Sequence[Utterance], others: Sequence[Utterance]) -> list[Utterance]:
    """The `lines` that share no time with the `others`."""
    others = sorted(others, key=lambda line: line.offset)
    starts, ends = [line.offset for line in others], list(accumulate(map(_end, others), max))
    same_starts = set(starts)

    def overlaps(line: Utterance) -> bool:
        earlier = bisect_left(starts, _end(line) - _OVERLAP_ALLOWED)
        return bool(earlier) and ends[earlier - 1] > line.offset + _OVERLAP_ALLOWED

    return [line for line in lines if line.offset not in same_starts and not overlaps(line)]


def _end(line: Utterance) -> float:
    return inf if line.duration is None else line.offset + line.duration


def _with_line_details(line: Utterance) -> Transcript:
    """Words without times share those of their line, as a guess, so that a hit can still be played."""
    transcript = with_line_speaker(line)
    words = transcript.words
    if words and line.audio and line.duration and line.transcript.span_of_time() is None:
        step, within = line.duration / len(words), (line.offset, line.offset + line.duration)
        times = [round(line.offset + step * rank, 3) for rank in range(len(words) + 1)]
        words = tuple(
            replace(word, start=times[rank], end=times[rank + 1], guessed=True, within=within)
            for rank, word in enumerate(words)
        )
    if words and words[0].glued:
        words = (replace(words[0], glued=False), *words[1:])
    return transcript if words is transcript.words else replace(transcript, words=words)
