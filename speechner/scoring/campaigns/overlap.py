"""A lenient F1, for comparing with corpora whose guidelines draw boundaries and sub-types differently."""

from collections.abc import Mapping, Sequence

from speechner.annotation.quaero import belongs_to
from speechner.annotation.transcript import Entity, Transcript
from speechner.errors import SpeechnerError
from speechner.scoring.comparable import folded_tokens, never_annotated, without_families
from speechner.scoring.rates import f1_score


def overlap_f1(
    references: Mapping[str, Transcript],
    hypotheses: Mapping[str, Transcript],
    families: Sequence[str] = ("pers", "loc", "org"),
) -> float | None:
    """F1 in per cent of the outermost entities of `families`, paired by family and a shared word."""
    counts = overlap_counts(references, hypotheses, families)
    return f1_score(*(sum(line[column] for line in counts) for column in range(3)))


def overlap_counts(
    references: Mapping[str, Transcript], hypotheses: Mapping[str, Transcript], families: Sequence[str]
) -> list[tuple[int, int, int]]:
    """For each id in order, the entities that are correct, expected and predicted."""
    absent = Transcript(unannotated=never_annotated(list(references.values())))
    counts = []
    for name in sorted(references.keys() | hypotheses.keys()):
        reference, hypothesis = references.get(name, absent), hypotheses.get(name, absent)
        if (
            name in references
            and name in hypotheses
            and folded_tokens(reference) != folded_tokens(hypothesis)
        ):
            raise SpeechnerError(
                f"overlap F1 needs the same words on both sides, and those of {name!r} differ"
            )
        ref_entities, hyp_entities = (
            without_families(side, reference.unannotated)
            .keeping(lambda label: any(belongs_to(label, family) for family in families))
            .entities
            for side in (reference, hypothesis)
        )
        correct = sum(
            _count_overlaps(
                _of_family(family, ref_entities, families), _of_family(family, hyp_entities, families)
            )
            for family in set(families)
        )
        counts.append((correct, len(ref_entities), len(hyp_entities)))
    return counts


def _of_family(family: str, entities: Sequence[Entity], families: Sequence[str]) -> list[Entity]:
    """An entity counts under the first family that covers it."""
    return [
        entity
        for entity in entities
        if family == next(prefix for prefix in families if belongs_to(entity.label, prefix))
    ]


def _count_overlaps(ref_entities: Sequence[Entity], hyp_entities: Sequence[Entity]) -> int:
    """Each side is in order and disjoint, so pairing from the left makes the most pairs."""
    count = index = 0
    for entity in ref_entities:
        while index < len(hyp_entities) and hyp_entities[index].stop <= entity.first:
            index += 1
        if index < len(hyp_entities) and hyp_entities[index].first < entity.stop:
            count += 1
            index += 1
    return count
