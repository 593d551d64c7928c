"""Choosing the words to mask: the wanted entities, every repeat of their names, and the user's lists."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from speechner.annotation import quaero
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity, Transcript
from speechner.errors import UsageError
from speechner.redaction.lists import LISTED, Lists
from speechner.redaction.personal import PERSONAL, left_warnings, personal_data, untagged_warnings
from speechner.redaction.repeats import Names
from speechner.redaction.words import PERSONAL_NAMES, name_of, tells_something

# Other inventories write `PER`, `PERSON` or `personne` for `pers`.
_STEM_LETTERS = 3


@dataclass(frozen=True, slots=True)
class Target:
    """The words from `first` to `stop` of the line of rank `line`, which are to be masked.

    `is_repeat` means that they are no entity of a wanted type, but say the name of one again.
    `name` is the text of that entity, or the name that its letters spell.
    """

    line: int
    first: int
    stop: int
    label: str
    is_repeat: bool = False
    name: str = field(default="", compare=False)


class Selection(NamedTuple):
    """The targets, in order and apart, and warnings of what is left."""

    targets: list[Target]
    warnings: list[str]


def is_wanted(label: str, types: Collection[str]) -> bool:
    """A type covers its sub-types, in any case."""
    return any(quaero.belongs_to(label.lower(), name.lower()) for name in types)


def check_types(types: Sequence[str], labels: Collection[str] | None) -> None:
    """Raise `UsageError` for a type that is neither Quaero's nor among `labels`. None allows any type."""
    known = quaero.LABELS | quaero.IDENTIFIERS | {PERSONAL, *(labels or ())}
    unknown = [name for name in types if not any(is_wanted(label, [name]) for label in known)]
    if not types or (unknown and labels is not None):
        families = sorted({quaero.family(label) for label in known - quaero.COMPONENTS - {quaero.NOISY}})
        raise UsageError(
            f"--types: no label or family {''.join(unknown[:1])!r}; the families are {', '.join(families)}"
        )


def choose_targets(transcripts: Sequence[Transcript], types: Collection[str]) -> list[Target]:
    """What to mask in the lines of one recording, in order and apart. An entity may be at any depth."""
    return select(transcripts, types).targets


def select(
    transcripts: Sequence[Transcript],
    types: Collection[str],
    keep: Collection[str] = (),
    also: Collection[str] = (),
) -> Selection:
    """As `choose_targets`, with phrases that are never masked and others that always are."""
    lists = Lists(keep, also)
    personal = personal_data(transcripts)
    all_personal = is_wanted(PERSONAL, types)
    marks = [lists.marks(item) for item in transcripts]
    warnings = list(lists.warnings)
    chosen: list[list[Entity]] = []
    for transcript, found, (kept, _) in zip(transcripts, personal, marks, strict=True):
        wanted = [*_outermost(transcript.entities, types), *(found if all_personal else ())]
        # A name that is kept is not looked for again.
        chosen.append([entity for entity in wanted if not _is_kept(transcript, entity, kept)])
        warnings += (
            f"--keep leaves a part of {transcript.text_of(entity)!r} unmasked"
            for entity in chosen[-1]
            if any(kept[entity.first : entity.stop])
        )
    sources = [(item, entity) for item, own in zip(transcripts, chosen, strict=True) for entity in own]
    names = Names(sources)
    texts = {id(entity): name_of(item, entity) for item, entity in sources}
    targets, settled = [], []
    for line, (transcript, entities, (kept, listed)) in enumerate(
        zip(transcripts, chosen, marks, strict=True)
    ):
        owners: list[_Owner | None] = [
            _Owner(id(source), source.label, True) if source else _Owner(0, LISTED, False) if added else None
            for source, added in zip(names.found_in(transcript), listed, strict=True)
        ]
        # Of two entities that overlap, the longer takes the words that they share.
        for entity in sorted(entities, key=lambda entity: entity.stop - entity.first):
            for index in range(*entity.span):
                owners[index] = _Owner(id(entity), entity.label, False)
        for owner, first, stop in _runs(transcript, owners, kept):
            targets.append(
                Target(line, first, stop, owner.label, owner.is_repeat, texts.get(owner.source, ""))
            )
        settled.append([bool(owner) or is_kept for owner, is_kept in zip(owners, kept, strict=True)])
    # `personal` is no label, and leaves the others on purpose.
    warnings += label_warnings(transcripts, [name for name in types if name.lower() != PERSONAL], settled)
    warnings += (
        untagged_warnings(transcripts) if all_personal else left_warnings(transcripts, personal, settled)
    )
    return Selection(targets, list(dict.fromkeys(warnings)))


class _Owner(NamedTuple):
    """Why a word is masked. `source` tells one entity from another."""

    source: int
    label: str
    is_repeat: bool


def _is_kept(transcript: Transcript, entity: Entity, kept: Sequence[bool]) -> bool:
    rest = [transcript.words[index].text for index in range(*entity.span) if not kept[index]]
    return len(rest) < entity.stop - entity.first and not tells_something(rest)


def _runs(
    transcript: Transcript, owners: Sequence[_Owner | None], kept: Sequence[bool]
) -> Iterator[tuple[_Owner, int, int]]:
    for owner, group in groupby(range(len(owners)), lambda index: None if kept[index] else owners[index]):
        run = list(group)
        # What another entity or a kept word leaves of an entity may be a mere comma.
        is_remnant = any(
            0 <= at < len(owners) and (kept[at] or owners[at]) for at in (run[0] - 1, run[-1] + 1)
        )
        if owner and not (is_remnant and all(is_punctuation(transcript.words[at].text) for at in run)):
            yield owner, run[0], run[-1] + 1


def _outermost(entities: Sequence[Entity], types: Collection[str]) -> Iterator[Entity]:
    for entity in entities:
        if is_wanted(entity.label, types):
            yield entity
        else:
            yield from _outermost(entity.children, types)


def label_warnings(
    transcripts: Sequence[Transcript], types: Collection[str], masks: Sequence[Sequence[object]]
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
    own = "pers" if label in PERSONAL_NAMES and not depth else quaero.family(label).lower()
    for name in map(str.lower, types):
        if own != quaero.family(name) and own[:_STEM_LETTERS] == name[:_STEM_LETTERS]:
            return True
        # A label from outside the inventory that the user asked in may be anything, or a slip of the keys.
        is_foreign = label.lower() not in quaero.LABELS and label not in quaero.IDENTIFIERS
        if is_foreign and any(is_wanted(known, [name]) for known in quaero.LABELS):
            return True
        if own == name:
            return True
    return False
