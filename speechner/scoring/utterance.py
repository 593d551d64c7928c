"""Scoring one hypothesis against its reference: align the words, project the slots, pair them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from speechner.annotation.transcript import Transcript
from speechner.scoring.comparable import folded_tokens
from speechner.scoring.ser.matching import match_slots
from speechner.scoring.ser.projection import project_by_words
from speechner.scoring.ser.slots import (
    POINT,
    FuzzySlot,
    Pair,
    Slot,
    exact_slots_of,
    pair_cost,
    slots_of,
    unpaired_cost,
)
from speechner.scoring.ser.time_projection import project_by_times, times_of
from speechner.scoring.words.alignment import Alignment, align
from speechner.scoring.words.sclite import DELETION


class Outcome(NamedTuple):
    """A pair of slots, or a slot alone, by their labels. `position` counts reference words.

    `found` is the rank of the hypothesis's node. The reference's nodes come first, in their order.
    """

    reference: str | None
    hypothesis: str | None
    cost: float
    correct: bool
    position: int
    found: int | None = None


@dataclass(frozen=True, slots=True)
class UtteranceScore:
    id: str
    cost: float
    slots: int
    approximate: int
    outcomes: tuple[Outcome, ...] = field(repr=False)
    alignment: Alignment = field(repr=False)
    # The reference and the hypothesis, as they were compared.
    sides: tuple[Transcript, Transcript] = field(default=(Transcript(), Transcript()), repr=False)


def score_utterance(
    name: str, reference: Transcript, hypothesis: Transcript, *, tolerance: float, as_written: bool
) -> UtteranceScore:
    alignment = align(folded_tokens(reference), folded_tokens(hypothesis))
    predicted = slots_of(hypothesis)
    projected: Sequence[FuzzySlot | None]
    if (
        as_written
        and alignment.reference != alignment.hypothesis
        and "".join(alignment.reference) == "".join(alignment.hypothesis)
    ):
        projected, predicted = _by_characters(reference, predicted, alignment)
    else:
        projected = projected_slots(reference, hypothesis, alignment, tolerance)
    kept_indices = [index for index, slot in enumerate(projected) if slot]
    matching = match_slots([slot for slot in projected if slot], predicted)
    pairs = {kept_indices[pair.reference]: pair for pair in matching.pairs}
    outcomes = tuple(_outcomes(slots_of(reference), slots_of(hypothesis), pairs, alignment))
    cost = float(sum(outcome.cost for outcome in outcomes))
    return UtteranceScore(
        name, cost, len(projected), matching.approximate, outcomes, alignment, (reference, hypothesis)
    )


def projected_slots(
    reference: Transcript, hypothesis: Transcript, alignment: Alignment, tolerance: float
) -> Sequence[FuzzySlot | None]:
    """Each node of the reference on the words of the hypothesis, or None if it is left with no words."""
    if not reference.entities or alignment.reference == alignment.hypothesis:
        return exact_slots_of(reference)
    if (ref_times := times_of(reference)) and (hyp_times := times_of(hypothesis)):
        return project_by_times(reference, alignment, ref_times, hyp_times, tolerance)
    return project_by_words(reference, alignment)


def _by_characters(
    reference: Transcript, predicted: Sequence[Slot], alignment: Alignment
) -> tuple[list[FuzzySlot], list[Slot]]:
    """Both sides' slots by character, for one text in different tokens, as the official scorer has them."""
    ref_offsets, hyp_offsets = (
        [0, *accumulate(map(len, words))] for words in (alignment.reference, alignment.hypothesis)
    )
    return (
        [
            FuzzySlot(label, (ref_offsets[first],), (ref_offsets[stop],), depth)
            for label, first, stop, depth in slots_of(reference)
        ],
        [
            Slot(label, hyp_offsets[first], hyp_offsets[stop], depth)
            for label, first, stop, depth in predicted
        ],
    )


def _outcomes(
    references: Sequence[Slot], hypotheses: Sequence[Slot], pairs: dict[int, Pair], alignment: Alignment
) -> Iterator[Outcome]:
    for index, slot in enumerate(references):
        if pair := pairs.get(index):
            label = hypotheses[pair.hypothesis].label
            cost = pair_cost(slot.label, label, pair.same_span) / POINT
            yield Outcome(
                slot.label, label, cost, pair.same_span and label == slot.label, slot.first, pair.hypothesis
            )
        else:
            yield Outcome(slot.label, None, unpaired_cost(slot.label) / POINT, False, slot.first)
    if len(pairs) < len(hypotheses):
        paired = {pair.hypothesis for pair in pairs.values()}
        positions = [position for step, position, _ in alignment.walk() if step != DELETION]
        for index, slot in enumerate(hypotheses):
            if index not in paired:
                yield Outcome(
                    None, slot.label, unpaired_cost(slot.label) / POINT, False, positions[slot.first], index
                )
