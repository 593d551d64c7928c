"""Working out the values of corrected entities, so that a search by date finds them."""

from dataclasses import replace

from speechner.annotation.transcript import Entity, Transcript
from speechner.values.entities import with_values

# The words on each side that the rules may look at. They are spared the rest of a long recording.
_CONTEXT_WORDS = 50


def with_missing_values(transcript: Transcript, first: int, stop: int) -> Transcript:
    """The entities that touch the words from `first` to `stop` get a value, if they have none."""

    def valued(root: Entity) -> Entity:
        if root.stop < first or stop < root.first:
            return root
        start = max(0, root.first - _CONTEXT_WORDS)
        passage = with_values(transcript.sliced(start, root.stop + _CONTEXT_WORDS))
        return _filled(root, next(item for item in passage.entities if item.first == root.first - start))

    return replace(transcript, entities=tuple(map(valued, transcript.entities)))


def _filled(entity: Entity, read: Entity) -> Entity:
    source = read if entity.value is None else entity
    children = tuple(map(_filled, entity.children, read.children))
    return replace(entity, children=children, value=source.value, unit=source.unit)
