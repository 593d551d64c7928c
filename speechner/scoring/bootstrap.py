"""Seeded resampling of a corpus. The unit is the utterance, or a block of a long one."""

import random
from collections.abc import Iterable, Sequence
from statistics import quantiles
from typing import Literal

from speechner.scoring.utterance import UtteranceScore
from speechner.scoring.words.sclite import CORRECT

Metric = Literal["ser", "wer"]
Interval = tuple[float, float]
# What a unit adds to the numerator and to the denominator of a rate.
Share = tuple[float, int]

RESAMPLES = 1_000
_SEED = 0
_BLOCK_WORDS = 250
# Below this many units, importing NumPy takes longer than doing without.
_FEW_UNITS = 200


def shares(utterances: Iterable[UtteranceScore], metric: Metric) -> dict[tuple[str, int], Share]:
    """The share of each (id, block). Blocks depend on the reference alone, so all systems have the same."""
    found = {}
    for utterance in utterances:
        words = len(utterance.alignment.reference)
        last = max(words // _BLOCK_WORDS - 1, 0)
        errors, sizes = [0.0] * (last + 1), [0] * (last + 1)
        if metric == "ser":
            for outcome in utterance.outcomes:
                block = min(outcome.position // _BLOCK_WORDS, last)
                errors[block] += outcome.cost
                sizes[block] += outcome.reference is not None
        else:
            sizes = [_BLOCK_WORDS] * last + [words - _BLOCK_WORDS * last]
            for step, position, _ in utterance.alignment.walk():
                if step != CORRECT:
                    errors[min(position // _BLOCK_WORDS, last)] += 1
        for block, share in enumerate(zip(errors, sizes, strict=True)):
            found[utterance.id, block] = share
    return found


def resampled_rates(units: Sequence[Share]) -> list[float]:
    """The rate, in per cent, of each resample that has one. A single unit says nothing about spread."""
    if len(units) < 2:
        return []
    if len(units) <= _FEW_UNITS:
        draw = random.Random(_SEED).choices
        # As complex numbers, both columns add up in one pass.
        packed = [complex(*unit) for unit in units]
        totals = [sum(draw(packed, k=len(units)), 0j) for _ in range(RESAMPLES)]
    else:
        import numpy as np

        generator = np.random.default_rng(_SEED)
        array = np.array([complex(*unit) for unit in units])
        totals = [
            complex(array[generator.integers(len(units), size=len(units))].sum()) for _ in range(RESAMPLES)
        ]
    return [100 * total.real / total.imag for total in totals if total.imag]


def interval(rates: Sequence[float]) -> Interval | None:
    """The central 95% of the rates."""
    if len(rates) < 2:
        return None
    low, *_, high = quantiles(rates, n=40, method="inclusive")
    return low, high
