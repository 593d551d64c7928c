"""Choosing the words to mask: the entities of the wanted types, and every repeat of their names."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from speechner.annotation import quaero
from speechner.annotation.transcript import Entity, Transcript
from speechner.errors import UsageError
from speechner.redaction.repeats import Names

# Other inventories write `PER`, `PERSON` or `personne` for `pers`.
_STEM_LETTERS = 3
_PERSONAL_NAMES = frozenset({"name.first", "name.middle", "name.last", "name.nickname"})


@dataclass(frozen=True, slots=True)
class Target:
    """The words from `first` to `stop` of the line of rank `line`, which are to be masked.

    `is_repeat` means that they are no entity of a wanted type, but say the name of one again.
    """

    line: int
    first: int
    stop: int
    label: str
    is_repeat: bool = False


def is_wanted(label: str, types: Collection[str]) -> bool:
    """A type covers its sub-types, in any case."""
    return any(quaero.belongs_to(label.lower(), name.lower()) for name in types)


def check_types(types: Sequence[str], labels: Collection[str] | None) -> None:
    """Raise `UsageError` for a type that is neither Quaero's nor among `labels`. None allows any type."""
    known = quaero.LABELS | set(labels or ())
    unknown = [name for name in types if not any(is_wanted(label, [name]) for label in known)]
    if not types or (unknown and labels is not None):
        families = sorted({quaero.family(label) for label in known - quaero.COMPONENTS - {quaero.NOISY}})
        raise UsageError(
            f"--types: no label or family {''.join(unknown[:1])!r}; the families are {', '.join(families)}"
        )


def choose_targets(transcripts: Sequence[Transcript], types: Collection[str]) -> list[Target]:
    """What to mask in the lines of one recording, in order and apart. An entity may be at any depth."""
    chosen = [list(_outermost(item.entities, types)) for item in transcripts]
    names = Names([(item, entity) for item, own in zip(transcripts, chosen, strict=True) for entity in own])
    targets = []
    for line, (transcript, entities) in enumerate(zip(transcripts, chosen, strict=True)):
        repeated = names.found_in(transcript)
        for entity in entities:
            targets.append(Target(line, *entity.span, entity.label))
            repeated[entity.first : entity.stop] = [None] * (entity.stop - entity.first)
        for _, run in groupby(enumerate(repeated), key=lambda pair: id(pair[1])):
            own = list(run)
            first, source = own[0]
            if source:
                targets.append(Target(line, first, first + len(own), source.label, is_repeat=True))
    return sorted(targets, key=lambda target: (target.line, target.first))


def _outermost(entities: Sequence[Entity], types: Collection[str]) -> Iterator[Entity]:
    for entity in entities:
        if is_wanted(entity.label, types):
            yield entity
        else:
            yield from _outermost(entity.children, types)


def label_warnings(
    transcripts: Sequence[Transcript], types: Collection[str], masks: Sequence[Sequence[str | None]]
) -> Iterator[str]:
    """A warning for each label whose words are left, though the user may take it for a wanted one."""
    left: dict[str, list[str]] = {}
    for transcript, hidden in zip(transcripts, masks, strict=True):
        for node, depth in transcript.nodes():
            if not all(hidden[node.first : node.stop]) and _may_be_meant(node.label, depth, types):
                left.setdefault(node.label, []).append(transcript.text_of(node))
    for label, texts in left.items():
        others = f" and {len(texts) - 1} more" if texts[1:] else ""
        yield f"the label {label} is not masked ({texts[0]!r}{others}); to mask it, add it to --types"


def _may_be_meant(label: str, depth: int, types: Collection[str]) -> bool:
    own = "pers" if label in _PERSONAL_NAMES and not depth else quaero.family(label).lower()
    for name in map(str.lower, types):
        if own != quaero.family(name) and own[:_STEM_LETTERS] == name[:_STEM_LETTERS]:
            return True
        # A label from outside the inventory that the user asked in may be anything, or a slip of the keys.
        if label.lower() not in quaero.LABELS and any(is_wanted(known, [name]) for known in quaero.LABELS):
            return True
        if own == name:
            return True
    return False
