"""Entities as users read them: with their own text and times."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from speechner.annotation.transcript import Entity, Transcript, abridged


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

    def __repr__(self) -> str:
        parts = [f"{self.label} {abridged(self.text)!r}"]
        if self.start is not None and self.end is not None:
            parts.append(f"{self.start:.2f}-{self.end:.2f} s")
        details = {"speaker": self.speaker, "value": self.value, "unit": self.unit}
        parts += (f"{name}={value!r}" for name, value in details.items() if value is not None)
        if self.children:
            parts.append(f"children=[{abridged(', '.join(child.label for child in self.children))}]")
        return f"Mention({', '.join(parts)})"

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
