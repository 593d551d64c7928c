"""Joining the n-best lists of consecutive chunks."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import concatenate

MAX_HYPOTHESES = 100


class _Choice(NamedTuple):
    """A chunk's hypothesis, after the choice of rank `earlier` in the chunk before. `score` is their sum."""

    score: float
    earlier: int
    hypothesis: Hypothesis


def joined(chunks: Sequence[Sequence[Hypothesis]], count: int) -> list[Hypothesis]:
    """The best `count` hypotheses that join one hypothesis from each chunk, the best first."""
    scores, choices = [0.0], []
    for chunk in chunks:
        ways = (
            _Choice(score + hypothesis.score, earlier, hypothesis)
            for earlier, score in enumerate(scores)
            for hypothesis in chunk
        )
        choices.append(heapq.nlargest(count, ways, key=lambda way: way.score))
        scores = [choice.score for choice in choices[-1]]
    results = []
    for rank, score in enumerate(scores):
        parts = []
        for kept in reversed(choices):
            _, rank, hypothesis = kept[rank]
            parts.append(hypothesis)
        transcript = concatenate([part.transcript for part in reversed(parts)])
        results.append(Hypothesis(transcript, score, math.prod(part.probability for part in parts)))
    return results
