"""Speakers' turns: in time, as RTTM holds them, and in words, which no entity may straddle."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity, Transcript

_LONGEST_PAUSE_SECONDS = 1.0


class Turn(NamedTuple):
    """A stretch in which one speaker talks, in seconds from the start of the file."""

    start: float
    end: float
    speaker: str


def turns_of(transcript: Transcript, longest_pause: float = _LONGEST_PAUSE_SECONDS) -> list[Turn]:
    """The turns of its timed words, in order. A turn ends at a change of speaker, or at a longer pause."""
    turns: list[Turn] = []
    for word in transcript.words:
        if not word.speaker or word.start is None or word.end is None or is_punctuation(word.text):
            continue
        last = turns[-1] if turns else None
        if last and last.speaker == word.speaker and last.start <= word.start <= last.end + longest_pause:
            turns[-1] = last._replace(end=max(last.end, word.end))
        else:
            turns.append(Turn(word.start, word.end, word.speaker))
    return sorted(turns)


def speaker_changes(transcript: Transcript) -> list[int]:
    """The first word of each turn but the first. A word without a speaker changes nothing."""
    known = [(index, word.speaker) for index, word in enumerate(transcript.words) if word.speaker]
    return [index for (_, before), (index, speaker) in pairwise(known) if speaker != before]


def cut_at_speaker_changes(transcript: Transcript) -> Transcript:
    """An entity that spans a change of speaker becomes one entity on each side, with the same label.

    Both parts are kept, so that redaction still masks them. They lose the value that the whole stood for.
    """
    changes = speaker_changes(transcript)
    if not changes:
        return transcript

    def parts(entities: Sequence[Entity], first: int, stop: int) -> Iterator[Entity]:
        for entity in entities:
            start, end = max(first, entity.first), min(stop, entity.stop)
            inner = changes[bisect_right(changes, start) : bisect_left(changes, end)]
            if not inner and (start, end) == entity.span:
                yield entity
                continue
            for left, right in pairwise([start, *inner, end]):
                said = [at for at in range(left, right) if not is_punctuation(transcript.words[at].text)]
                if said:
                    left, right = said[0], said[-1] + 1
                    children = tuple(parts(entity.children, left, right))
                    yield replace(entity, first=left, stop=right, children=children, value=None, unit=None)

    return replace(transcript, entities=tuple(parts(transcript.entities, 0, len(transcript.words))))
