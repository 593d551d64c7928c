"""Letting a tagger that learned from spoken forms read written text."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from speechner.annotation.spoken import spoken_form
from speechner.annotation.transcript import Entity, Transcript

_ROUNDING = 1e-6


def tag_as_spoken(
    transcripts: Sequence[Transcript],
    tag: Callable[[list[Transcript]], list[Transcript]],
    language: str | None,
) -> list[Transcript]:
    """Tag the spoken form of each transcript, and put the trees back on its own words."""
    # The spoken form shares times out among its words, so numbers given as times trace each to its source.
    numbered = (
        Transcript(
            tuple(replace(word, start=index, end=index + 1) for index, word in enumerate(transcript.words))
        )
        for transcript in transcripts
    )
    tagged = tag(
        [
            spoken_form(item, source.language or language)
            for item, source in zip(numbered, transcripts, strict=True)
        ]
    )
    return [
        source.with_entities(_traced(spoken, spoken.entities, 0), spoken.repairs)
        for source, spoken in zip(transcripts, tagged, strict=True)
    ]


def _traced(spoken: Transcript, entities: Sequence[Entity], free: int) -> Iterator[Entity]:
    """Where several nodes fall in one written word, such as `3/5/1962`, the first takes it."""
    for entity in entities:
        start, end = spoken.times_of(entity) or (0, 0)
        first, stop = max(free, math.floor(start + _ROUNDING)), math.ceil(end - _ROUNDING)
        if first < stop:
            yield replace(
                entity, first=first, stop=stop, children=tuple(_traced(spoken, entity.children, first))
            )
            free = stop
