"""The score of a corpus."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

from speechner.annotation.transcript import Transcript
from speechner.errors import UsageError
from speechner.languages.spoken import comparable_form
from speechner.scoring.bootstrap import Interval, Metric, interval, resampled_rates, shares
from speechner.scoring.comparable import (
    ALL_COMPONENTS,
    main_language,
    never_annotated,
    unscored_identifiers,
    without_families,
)
from speechner.scoring.labels import SlotCounts, count_by_label, count_slots
from speechner.scoring.rates import per_cent
from speechner.scoring.ser.time_projection import TOLERANCE
from speechner.scoring.utterance import Outcome, UtteranceScore, score_utterance
from speechner.scoring.words.alignment import WordCounts
from speechner.scoring.words.characters import character_count, character_errors

Level = Literal["types", "full"]


@dataclass(frozen=True)
class Score:
    """Rates are in per cent, and None when undefined. Each figure is worked out when first read.

    `utterances` are sorted by id. `missing` ids have no hypothesis, and `extra` ones no reference.
    """

    utterances: tuple[UtteranceScore, ...] = field(repr=False)
    missing: tuple[str, ...]
    extra: tuple[str, ...]
    repairs: int

    def __repr__(self) -> str:
        return f"Score(ser={self.ser}, cost={self.cost}, slots={self.slots}, wer={self.wer}, f1={self.f1})"

    @cached_property
    def slot_counts(self) -> SlotCounts:
        return count_slots(self._outcomes())

    @cached_property
    def word_counts(self) -> WordCounts:
        return WordCounts.of("".join(utterance.alignment.steps for utterance in self.utterances))

    @cached_property
    def labels(self) -> dict[str, SlotCounts]:
        return count_by_label(self._outcomes())

    @property
    def cost(self) -> float:
        return self.slot_counts.cost

    @property
    def slots(self) -> int:
        return self.slot_counts.slots

    @property
    def ser(self) -> float | None:
        return self.slot_counts.ser

    @property
    def f1(self) -> float | None:
        return self.slot_counts.f1

    @property
    def wer(self) -> float | None:
        return per_cent(self.word_counts.errors, self.word_counts.words)

    @cached_property
    def cer(self) -> float | None:
        """The character error rate."""
        alignments = [utterance.alignment for utterance in self.utterances]
        return per_cent(sum(map(character_errors, alignments)), sum(map(character_count, alignments)))

    @property
    def approximate(self) -> int:
        """How many stretches were too tangled for the official search."""
        return sum(utterance.approximate for utterance in self.utterances)

    @cached_property
    def ser_interval(self) -> Interval | None:
        return self._interval("ser")

    @cached_property
    def wer_interval(self) -> Interval | None:
        return self._interval("wer")

    def to_dict(self) -> dict[str, Any]:
        return {
            "ser": self.ser,
            "cost": self.cost,
            "slots": self.slots,
            "wer": self.wer,
            "cer": self.cer,
            "f1": self.f1,
            "precision": self.slot_counts.precision,
            "recall": self.slot_counts.recall,
            "ser_interval": self.ser_interval and list(self.ser_interval),
            "wer_interval": self.wer_interval and list(self.wer_interval),
            "slot_counts": asdict(self.slot_counts),
            "word_counts": {"words": self.word_counts.words} | asdict(self.word_counts),
            "repairs": self.repairs,
            "approximate": self.approximate,
            "missing": list(self.missing),
            "extra": list(self.extra),
            "labels": {label: counts.to_dict() for label, counts in self.labels.items()},
            "utterances": [
                {
                    "id": utterance.id,
                    "cost": utterance.cost,
                    "slots": utterance.slots,
                    "word_errors": utterance.alignment.counts.errors,
                    "words": len(utterance.alignment.reference),
                    "approximate": utterance.approximate,
                }
                for utterance in self.utterances
            ],
        }

    def _outcomes(self) -> Iterator[Outcome]:
        return (outcome for utterance in self.utterances for outcome in utterance.outcomes)

    def _interval(self, metric: Metric) -> Interval | None:
        return interval(resampled_rates(list(shares(self.utterances, metric).values())))


def score_corpus(
    references: Mapping[str, Transcript],
    hypotheses: Mapping[str, Transcript],
    *,
    level: Level = "full",
    language: str | None = None,
    normalise: bool = True,
    tolerance: float = TOLERANCE,
) -> Score:
    """Pair the transcripts by id, and return their score.

    The `level` `types` leaves out the components. With `normalise`, both sides are put in the spoken form of
    `language`, which is by default that of the transcripts. `tolerance` is how far, in seconds, a boundary
    may move when both sides are timed. Raises `UsageError` for a wrong level or tolerance.
    Identifiers count only if some reference has one.
    """
    if level not in ("types", "full"):
        raise UsageError(f'the level must be "types" or "full", not {level!r}')
    if not 0 <= tolerance < math.inf:
        raise UsageError(f"the tolerance must be 0 or more seconds, not {tolerance}")
    usual_language = main_language(references.values(), hypotheses.values())
    absent = Transcript(unannotated=never_annotated(list(references.values())))
    names = sorted(references.keys() | hypotheses.keys(), key=_natural_order)
    # Taking labels out copies every tree, which most corpora can be spared.
    predicted = {node.label for hypothesis in hypotheses.values() for node, _ in hypothesis.nodes()}
    unscored = unscored_identifiers(references.values()) & predicted
    utterances = []
    for name in names:
        reference, hypothesis = references.get(name, absent), hypotheses.get(name, absent)
        left_out = reference.unannotated | unscored | ({ALL_COMPONENTS} if level == "types" else set())
        spoken_in = language or reference.language or usual_language
        reference, hypothesis = (without_families(side, left_out) for side in (reference, hypothesis))
        if normalise:
            reference, hypothesis = (comparable_form(side, spoken_in) for side in (reference, hypothesis))
        utterances.append(
            score_utterance(name, reference, hypothesis, tolerance=tolerance, as_written=not normalise)
        )
    return Score(
        tuple(utterances),
        missing=tuple(name for name in names if name not in hypotheses),
        extra=tuple(name for name in names if name not in references),
        repairs=sum(hypothesis.repairs for hypothesis in hypotheses.values()),
    )


def _natural_order(name: str) -> tuple[str, str]:
    """`u2` before `u10`."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name), name
