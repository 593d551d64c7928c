"""Putting both sides in the form in which they are compared: the same labels, and the same spelling."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from speechner.annotation.quaero import COMPONENTS, IDENTIFIERS, belongs_to
from speechner.annotation.tokens import plain
from speechner.annotation.transcript import Entity, Transcript
from speechner.languages.table import DEFAULT_LANGUAGE

ALL_COMPONENTS = "components"


def main_language(*files: Iterable[Transcript]) -> str:
    """The commonest language of the first file that names any."""
    for transcripts in files:
        if counts := Counter(transcript.language for transcript in transcripts if transcript.language):
            return max(sorted(counts), key=counts.__getitem__)
    return DEFAULT_LANGUAGE


def never_annotated(references: Collection[Transcript]) -> frozenset[str]:
    """The families that every reference leaves out. They apply to a hypothesis that has no reference."""
    families = {reference.unannotated for reference in references}
    return frozenset.intersection(*families) if families else frozenset()


def unscored_identifiers(references: Iterable[Transcript]) -> frozenset[str]:
    """The labels of identifiers, unless a reference has one. Quaero's trees say nothing of them."""
    labels = (node.label for reference in references for node, _ in reference.nodes())
    return frozenset() if any(label in IDENTIFIERS for label in labels) else IDENTIFIERS


def without_families(transcript: Transcript, families: Collection[str]) -> Transcript:
    """A type that is left out takes its own components with it. The types inside it move up."""

    def kept(entities: Sequence[Entity], orphaned: bool) -> Iterator[Entity]:
        for entity in entities:
            component = entity.label in COMPONENTS
            dropped = any(belongs_to(entity.label, family) for family in families)
            children = kept(entity.children, orphaned if component else dropped)
            if dropped or (component and (orphaned or ALL_COMPONENTS in families)):
                yield from children
            else:
                yield replace(entity, children=tuple(children))

    if not families or not transcript.entities:
        return transcript
    return replace(transcript, entities=tuple(kept(transcript.entities, False)))


def folded_tokens(transcript: Transcript) -> list[str]:
    return [plain(word.text).lower() for word in transcript.words]
