"""Letting a tagger that learned from spoken forms read written text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from speechner.annotation.transcript import Entity, Transcript
from speechner.languages.spoken import numbered, source_span, spoken_form


def tag_as_spoken(
    transcripts: Sequence[Transcript],
    tag: Callable[[list[Transcript]], list[Transcript]],
    language: str | None,
) -> list[Transcript]:
    """Tag the spoken form of each transcript, and put the trees back on its own words."""
    tagged = tag([spoken_form(numbered(item), item.language or language) for item in transcripts])
    return [
        source.with_entities(_traced(spoken, spoken.entities, 0), spoken.repairs)
        for source, spoken in zip(transcripts, tagged, strict=True)
    ]


def _traced(spoken: Transcript, entities: Sequence[Entity], free: int) -> Iterator[Entity]:
    """Where several nodes fall in one written word, such as `3/5/1962`, the first takes it."""
    for entity in entities:
        first, stop = source_span(*spoken.times_of(entity) or (0, 0))
        first = max(free, first)
        if first < stop:
            yield replace(
                entity, first=first, stop=stop, children=tuple(_traced(spoken, entity.children, first))
            )
            free = stop
