"""Adding, removing, relabelling and resizing entities. An entity is named by its label and its span."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from speechner.annotation.inline import as_label
from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.transcript import Entity, Transcript
from speechner.annotation.turns import speaker_changes
from speechner.archive.web.corrections.ranges import check_range
from speechner.archive.web.refusals import Refusal

# The components that Quaero allows under any type.
_GENERAL = frozenset({"name", "name.nickname", "kind", "qualifier", "extractor", "demonym"})


def add_entity(transcript: Transcript, first: int, stop: int, label: str) -> Transcript:
    """Add an entity inside those that hold its words, and around those that it holds."""
    _check_span(transcript, first, stop)
    if _find(transcript, first, stop, label := as_label(label)):
        raise Refusal("already-there", f"those words are already a {label}")
    return _with(transcript, _inserted(transcript.entities, Entity(label, first, stop)))


def remove_entity(transcript: Transcript, first: int, stop: int, label: str) -> Transcript:
    """Remove an entity with its components. The entities inside it stay."""
    entity = _existing(transcript, first, stop, label)
    return _with(transcript, _swapped(transcript.entities, entity, _without(entity.children, _is_component)))


def relabel(transcript: Transcript, first: int, stop: int, label: str, new_label: str) -> Transcript:
    """Change a label. The entity loses its value and, in another family, the old family's own components."""
    entity = _existing(transcript, first, stop, label)
    if (new_label := as_label(new_label)) != label and _find(transcript, first, stop, new_label):
        raise Refusal("already-there", f"those words are already a {new_label}")
    new = replace(entity, label=new_label, confidence=None, value=None, unit=None)
    if family(new_label) != family(label):
        children = _without(new.children, lambda child: child.label in COMPONENTS - _GENERAL)
        new = replace(new, children=tuple(children))
    return _with(transcript, _swapped(transcript.entities, entity, [new]))


def move_edges(
    transcript: Transcript, first: int, stop: int, label: str, new_first: int, new_stop: int
) -> Transcript:
    """Give an entity other edges. Its parents grow with it, and it absorbs a neighbour of its own label."""
    entity = _existing(transcript, first, stop, label)
    _check_span(transcript, new_first, new_stop)
    if new_stop <= first or stop <= new_first:
        raise Refusal("no-such-words", "an entity keeps at least one of its words when its edges move")

    def resized(siblings: Sequence[Entity]) -> list[Entity]:
        own = next(item for item in siblings if item.first <= first and stop <= item.stop)
        others = [item for item in siblings if item is not own]
        if own is entity:
            inner = list(_clipped(entity, new_first, new_stop))
            new = Entity(label, new_first, new_stop)
        else:
            inner = resized(own.children)
            new = replace(own, first=min(own.first, new_first), stop=max(own.stop, new_stop))
            new = new if new.span == own.span else replace(new, value=None, unit=None)
        others = list(_without(others, lambda item: item.label == own.label and _holds(new, item)))
        return _around(sorted([*others, *inner], key=lambda item: item.first), new)

    return _with(transcript, resized(transcript.entities))


def _clipped(entity: Entity, first: int, stop: int) -> Iterator[Entity]:
    """The children of an entity whose edges become `first` and `stop`."""
    for child in entity.children:
        if child.label == "name" and child.span == entity.span and not child.children:
            yield replace(child, first=first, stop=stop)
        elif first <= child.first and child.stop <= stop:
            yield child
        elif child.first < stop and first < child.stop:
            own = max(first, child.first), min(stop, child.stop)
            yield Entity(child.label, *own, tuple(_clipped(child, *own)))
        else:
            yield from _without([child], _is_component)


def _inserted(siblings: Sequence[Entity], new: Entity) -> list[Entity]:
    for rank, parent in enumerate(siblings):
        # Over the same words, a type goes outside and a component inside.
        if _holds(parent, new) and (parent.span != new.span or _is_component(new)):
            grown = replace(parent, children=tuple(_inserted(parent.children, new)))
            return [*siblings[:rank], grown, *siblings[rank + 1 :]]
    return _around(siblings, new)


def _around(siblings: Sequence[Entity], new: Entity) -> list[Entity]:
    """The siblings with `new` among them, as the parent of those that it holds."""
    touched = [item for item in siblings if item.first < new.stop and new.first < item.stop]
    if crossed := next((item for item in touched if not _holds(new, item)), None):
        raise Refusal("crossing", f"it would cut through a {crossed.label}; change or remove that one first")
    return [
        *(item for item in siblings if item.stop <= new.first),
        replace(new, children=tuple(touched)),
        *(item for item in siblings if item.first >= new.stop),
    ]


def _swapped(siblings: Sequence[Entity], old: Entity, new: Iterable[Entity]) -> Iterator[Entity]:
    for item in siblings:
        if item is old:
            yield from new
        elif _holds(item, old):
            yield replace(item, children=tuple(_swapped(item.children, old, new)))
        else:
            yield item


def _without(siblings: Iterable[Entity], is_dropped: Callable[[Entity], bool]) -> Iterator[Entity]:
    """The children of a dropped entity take its place."""
    for item in siblings:
        yield from _without(item.children, is_dropped) if is_dropped(item) else [item]


def _holds(outer: Entity, inner: Entity) -> bool:
    return outer.first <= inner.first and inner.stop <= outer.stop


def _is_component(entity: Entity) -> bool:
    return entity.label in COMPONENTS


def _with(transcript: Transcript, entities: Iterable[Entity]) -> Transcript:
    return transcript.with_entities(entities, transcript.repairs)


def _find(transcript: Transcript, first: int, stop: int, label: str) -> Entity | None:
    nodes = (node for node, _ in transcript.nodes())
    return next((node for node in nodes if (node.span, node.label) == ((first, stop), label)), None)


def _existing(transcript: Transcript, first: int, stop: int, label: str) -> Entity:
    if entity := _find(transcript, first, stop, label):
        return entity
    raise Refusal("no-such-entity", f"there is no {label} over the words [{first}, {stop}]")


def _check_span(transcript: Transcript, first: int, stop: int) -> None:
    check_range(transcript, first, stop)
    if any(first < change < stop for change in speaker_changes(transcript)):
        raise Refusal("two-speakers", "an entity cannot hold the words of two speakers")
