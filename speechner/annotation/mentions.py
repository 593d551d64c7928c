"""Entities as users read them: with their own text and times."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from speechner.annotation.transcript import Entity, Transcript


@dataclass(frozen=True, slots=True)
class Mention:
    """`span` counts words, its end excluded. `start` and `end` are seconds, and None for text."""

    label: str
    text: str
    span: tuple[int, int]
    start: float | None
    end: float | None
    confidence: float | None
    children: tuple[Mention, ...]
    speaker: str | None = None
    value: str | None = None
    unit: str | None = None

    def walk(self) -> Iterator[Mention]:
        """This entity, then all that it holds."""
        yield self
        for child in self.children:
            yield from child.walk()


def mentions(transcript: Transcript) -> tuple[Mention, ...]:
    def mention(entity: Entity) -> Mention:
        start, end = transcript.times_of(entity) or (None, None)
        children = tuple(map(mention, entity.children))
        return Mention(
            entity.label,
            transcript.text_of(entity),
            entity.span,
            start,
            end,
            entity.confidence,
            children,
            transcript.speaker_of(entity),
            entity.value,
            entity.unit,
        )

    return tuple(map(mention, transcript.entities))
