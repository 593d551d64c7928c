"""Trees as a stream of opening tags, words and closing tags, and the one rule that repairs such a stream.

The repair rule, for predictions:

1. A close with nothing open is dropped.
2. What is still open at the end is closed there.
3. A node with no word is dropped, and so is one nested deeper than the limit.

BIO levels come here too: a stray `I-` opens a node, and a child that crosses its parent ends with it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from speechner.annotation.transcript import MAX_DEPTH, Entity, Transcript, Word


@dataclass(frozen=True, slots=True)
class Open:
    label: str
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Close:
    """Closes the innermost open node. `label` is known only when the stream comes from a tree."""

    label: str | None = None


Event = Open | Close | Word


@dataclass(slots=True)
class _Pending:
    tag: Open
    first: int
    children: list[Entity] = field(default_factory=list)


def to_events(transcript: Transcript) -> Iterator[Event]:
    def between(entities: Sequence[Entity], position: int, stop: int) -> Iterator[Event]:
        for entity in entities:
            yield from transcript.words[position : entity.first]
            yield Open(entity.label, entity.confidence)
            yield from between(entity.children, entity.first, entity.stop)
            yield Close(entity.label)
            position = entity.stop
        yield from transcript.words[position:stop]

    return between(transcript.entities, 0, len(transcript.words))


def from_events(events: Iterable[Event]) -> Transcript:
    """Build the tree, repairing it as the module describes and counting the repairs."""
    words: list[Word] = []
    stack = [_Pending(Open(""), 0)]
    repairs = too_deep = 0

    def close() -> int:
        node = stack.pop()
        if node.first == len(words):
            return 1
        entity = Entity(node.tag.label, node.first, len(words), tuple(node.children), node.tag.confidence)
        stack[-1].children.append(entity)
        return 0

    for event in events:
        if isinstance(event, Word):
            words.append(event)
        elif isinstance(event, Open):
            if len(stack) > MAX_DEPTH:
                too_deep += 1
                repairs += 1
            else:
                stack.append(_Pending(event, len(words)))
        elif too_deep:
            too_deep -= 1
        else:
            repairs += close() if len(stack) > 1 else 1
    while len(stack) > 1:
        close()
        repairs += 1
    return Transcript(tuple(words), tuple(stack[0].children), repairs=repairs)
