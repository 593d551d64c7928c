"""The one type that readers make, systems predict, scorers compare and writers print."""

from __future__ import annotations

import datetime
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, compress
from textwrap import shorten

from speechner.errors import SpeechnerError

MAX_DEPTH = 16
_REPR_CHARACTERS = 80


class AnnotationError(SpeechnerError):
    """A tree that is not well formed."""


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise AnnotationError(f"entities are nested deeper than the limit of {MAX_DEPTH}")


@dataclass(frozen=True, slots=True)
class Word:
    """A token, which may be a punctuation mark. `glued` means that no space precedes it.

    `word_class` comes from corpora that give one, such as `B-city_name`. There it is empty for no class.
    `guessed` means that its times were shared out from a longer stretch, and not measured for this word.
    `within` is a longer stretch that is known to hold it: the segment whose time it shares, or an interval
    that a user widened.
    """

    text: str
    start: float | None = None
    end: float | None = None
    confidence: float | None = None
    glued: bool = False
    word_class: str | None = None
    speaker: str | None = None
    guessed: bool = False
    within: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Entity:
    """A node of the tree, type or component, over the words `first` to `stop` (excluded).

    `value` is what it stands for in a standard form, such as `1998-02` or `97.5`. An amount has a `unit`.
    """

    label: str
    first: int
    stop: int
    children: tuple[Entity, ...] = ()
    confidence: float | None = None
    value: str | None = None
    unit: str | None = None

    @property
    def span(self) -> tuple[int, int]:
        return self.first, self.stop


@dataclass(frozen=True, slots=True)
class Transcript:
    """Words, optionally timed, and the roots of the trees over them.

    `unannotated` names the label families that the source leaves out: their absence says nothing.
    `repairs` counts the fixes that made a prediction well formed.
    `date` is the day on which the words were said. A system gives it to its annotators, for words such as
    "tomorrow". It is stored with the manifest line, and not with the transcript.
    """

    words: tuple[Word, ...] = ()
    entities: tuple[Entity, ...] = ()
    language: str | None = None
    unannotated: frozenset[str] = frozenset()
    repairs: int = 0
    date: datetime.date | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        _check_siblings(self.entities, 0, len(self.words), depth=1)

    def __repr__(self) -> str:
        return f"Transcript({self.summary()})"

    def summary(self) -> str:
        """Its counts and first words, on one line."""
        text = abridged(join_words(self.words[:_REPR_CHARACTERS]))
        return f"{len(self.words)} words, {len(self.entities)} entities: {text!r}"

    @property
    def tokens(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def text(self) -> str:
        return join_words(self.words)

    def text_of(self, entity: Entity) -> str:
        return join_words(self.words[entity.first : entity.stop])

    def times_of(self, entity: Entity) -> tuple[float, float] | None:
        return _span_of_time(self.words[entity.first : entity.stop])

    def speaker_of(self, entity: Entity) -> str | None:
        """The speaker of its first word that has one."""
        return next((word.speaker for word in self.words[entity.first : entity.stop] if word.speaker), None)

    def span_of_time(self) -> tuple[float, float] | None:
        return _span_of_time(self.words)

    def nodes(self) -> Iterator[tuple[Entity, int]]:
        """Every node with its depth (0 for a root), in the order of the opening tags."""
        return walk(self.entities)

    def with_entities(self, entities: Iterable[Entity], repairs: int = 0) -> Transcript:
        return replace(self, entities=tuple(entities), repairs=repairs)

    def keeping(self, wanted: Callable[[str], bool]) -> Transcript:
        """Without the nodes whose label is not wanted. Their children move up."""

        def kept(entities: Sequence[Entity]) -> Iterator[Entity]:
            for entity in entities:
                if wanted(entity.label):
                    yield replace(entity, children=tuple(kept(entity.children)))
                else:
                    yield from kept(entity.children)

        return replace(self, entities=tuple(kept(self.entities)))

    def rewritten(self, words: Sequence[Word], gaps: Sequence[int]) -> Transcript:
        """The same trees over other words. `gaps[i]` is where the gap before old word `i` now is.

        `gaps` never decreases and has one more item than there were words. A node left empty is dropped.
        """

        def moved(entities: Sequence[Entity]) -> tuple[Entity, ...]:
            return tuple(
                replace(
                    entity, first=gaps[entity.first], stop=gaps[entity.stop], children=moved(entity.children)
                )
                for entity in entities
                if gaps[entity.first] < gaps[entity.stop]
            )

        return replace(self, words=tuple(words), entities=moved(self.entities))

    def keeping_words(self, kept: Sequence[bool]) -> Transcript:
        return self.rewritten(list(compress(self.words, kept)), list(accumulate(kept, initial=0)))

    def sliced(self, first: int, stop: int) -> Transcript:
        """The words from `first` to `stop`, with the trees that lie wholly among them."""
        start = bisect_left(self.entities, first, key=lambda entity: entity.first)
        end = bisect_right(self.entities, stop, key=lambda entity: entity.stop)
        entities = tuple(_moved_by(entity, -first) for entity in self.entities[start:end])
        return replace(self, words=self.words[first:stop], entities=entities)

    def shifted(self, seconds: float) -> Transcript:
        """With every time later by `seconds`."""
        words = (
            word
            if word.start is None or word.end is None
            else replace(
                word,
                start=word.start + seconds,
                end=word.end + seconds,
                within=word.within and (word.within[0] + seconds, word.within[1] + seconds),
            )
            for word in self.words
        )
        return replace(self, words=tuple(words))


def abridged(text: str) -> str:
    return shorten(text, _REPR_CHARACTERS, placeholder=" ...")


def _span_of_time(words: Sequence[Word]) -> tuple[float, float] | None:
    start = next((word.start for word in words if word.start is not None), None)
    end = next((word.end for word in reversed(words) if word.end is not None), None)
    return None if start is None or end is None else (start, end)


def walk(entities: Sequence[Entity], depth: int = 0) -> Iterator[tuple[Entity, int]]:
    for entity in entities:
        yield entity, depth
        yield from walk(entity.children, depth + 1)


def join_words(words: Sequence[Word]) -> str:
    return "".join(
        word.text if word.glued or not index else f" {word.text}" for index, word in enumerate(words)
    )


def concatenate(parts: Sequence[Transcript]) -> Transcript:
    """One transcript from consecutive ones, in the language of the first."""
    words: list[Word] = []
    entities: list[Entity] = []
    for part in parts:
        entities += (_moved_by(entity, len(words)) for entity in part.entities)
        words += part.words
    return Transcript(
        tuple(words),
        tuple(entities),
        parts[0].language if parts else None,
        frozenset().union(*(part.unannotated for part in parts)),
        sum(part.repairs for part in parts),
    )


def _moved_by(entity: Entity, offset: int) -> Entity:
    children = tuple(_moved_by(child, offset) for child in entity.children)
    return replace(entity, first=entity.first + offset, stop=entity.stop + offset, children=children)


def _check_siblings(entities: Sequence[Entity], first: int, stop: int, depth: int) -> None:
    for entity in entities:
        check_depth(depth)
        if not first <= entity.first < entity.stop <= stop:
            raise AnnotationError(
                f"<{entity.label}> over words {entity.first} to {entity.stop} is empty, "
                "overlaps its neighbour or leaves its parent"
            )
        _check_siblings(entity.children, entity.first, entity.stop, depth + 1)
        first = entity.stop
