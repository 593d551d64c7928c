"""Cutting a long result into lines that a model can train on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from speechner.annotation.pieces import pieces, seconds_between
from speechner.annotation.sentences import split_sentences
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError

# Of the pause on each side, a line takes up to this many seconds.
_MARGIN = 0.25


def segmented(line: Utterance, max_seconds: float) -> Iterator[Utterance]:
    """At pauses, or for text between sentences."""
    transcript, words = line.transcript, line.words
    if not words or (line.duration is not None and line.duration <= max_seconds):
        yield line
    elif transcript.span_of_time() is None:
        if line.audio:
            raise SpeechnerError(f"{line.id} has no word times, so its audio cannot be cut")
        parts = split_sentences(transcript)
        yield from (
            replace(line, id=f"{line.id}-{rank}", transcript=part) for rank, part in enumerate(parts, 1)
        )
    else:
        longest = max_seconds - 2 * _MARGIN
        ranges = pieces(transcript, lambda first, stop: seconds_between(transcript, first, stop) <= longest)
        yield from _with_margins(line, [transcript.sliced(*span) for span in ranges])


def _with_margins(line: Utterance, parts: list[Transcript]) -> Iterator[Utterance]:
    times: list[tuple[float, float]] = []
    for part in parts:
        times.append(part.span_of_time() or (times[-1][1] if times else line.offset,) * 2)
    last = times[-1][1] if line.duration is None else line.offset + line.duration
    bounds = [line.offset, *((a[1] + b[0]) / 2 for a, b in pairwise(times)), last]
    extra = {name: value for name, value in line.extra.items() if name != "nbest"}
    for rank, (part, (start, end)) in enumerate(zip(parts, times, strict=True)):
        start, end = round(max(start - _MARGIN, bounds[rank]), 3), min(end + _MARGIN, bounds[rank + 1])
        own = replace(part, repairs=0)
        yield replace(
            line,
            id=f"{line.id}-{rank + 1}",
            transcript=own,
            offset=start,
            duration=max(0.0, end - start),
            extra=extra,
        )
