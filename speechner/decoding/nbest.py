"""Joining the n-best lists of consecutive chunks."""

import heapq
import math
from collections.abc import Sequence

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import concatenate

MAX_HYPOTHESES = 100


def joined(chunks: Sequence[Sequence[Hypothesis]], count: int) -> list[Hypothesis]:
    """The best ways to take one hypothesis from each chunk."""
    scores, choices = [0.0], []
    for chunk in chunks:
        ways = (
            (score + hypothesis.score, earlier, hypothesis)
            for earlier, score in enumerate(scores)
            for hypothesis in chunk
        )
        choices.append(heapq.nlargest(count, ways, key=lambda way: way[0]))
        scores = [score for score, _, _ in choices[-1]]
    results = []
    for rank, score in enumerate(scores):
        parts = []
        for kept in reversed(choices):
            _, rank, hypothesis = kept[rank]
            parts.append(hypothesis)
        transcript = concatenate([part.transcript for part in reversed(parts)])
        results.append(Hypothesis(transcript, score, math.prod(part.probability for part in parts)))
    return results
