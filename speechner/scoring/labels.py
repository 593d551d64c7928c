"""Slot counts, for a whole corpus or label by label."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from speechner.scoring.rates import f1_score, per_cent
from speechner.scoring.utterance import Outcome


@dataclass(frozen=True, slots=True)
class SlotCounts:
    """`slots` are the reference's and `predicted` the hypothesis's. A substitution is any inexact pair."""

    slots: int
    predicted: int
    correct: int
    substitutions: int
    deletions: int
    insertions: int
    cost: float

    @property
    def ser(self) -> float | None:
        return per_cent(self.cost, self.slots)

    @property
    def precision(self) -> float | None:
        return per_cent(self.correct, self.predicted)

    @property
    def recall(self) -> float | None:
        return per_cent(self.correct, self.slots)

    @property
    def f1(self) -> float | None:
        return f1_score(self.correct, self.slots, self.predicted)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "ser": self.ser,
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
        }


def count_slots(outcomes: Iterable[Outcome], label: str | None = None) -> SlotCounts:
    """With a label, only its slots. A pair is charged to its reference label, so that the rows add up."""
    slots = predicted = correct = deletions = insertions = 0
    cost = 0.0
    for outcome in outcomes:
        predicted += outcome.hypothesis is not None and label in (None, outcome.hypothesis)
        if label in (None, outcome.reference or outcome.hypothesis):
            slots += outcome.reference is not None
            correct += outcome.correct
            deletions += outcome.hypothesis is None
            insertions += outcome.reference is None
            cost += outcome.cost
    return SlotCounts(slots, predicted, correct, slots - correct - deletions, deletions, insertions, cost)


def count_by_label(outcomes: Iterable[Outcome]) -> dict[str, SlotCounts]:
    involved = defaultdict(list)
    for outcome in outcomes:
        for label in {outcome.reference, outcome.hypothesis}:
            if label is not None:
                involved[label].append(outcome)
    return {label: count_slots(involved[label], label) for label in sorted(involved)}
