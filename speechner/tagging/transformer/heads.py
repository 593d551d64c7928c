"""The three passes of the transformer tagger: a small network per level over one run of the encoder."""

from collections.abc import Mapping, Sequence

import numpy as np

from speechner.annotation.levels import LEVELS, from_levels
from speechner.annotation.transcript import Transcript
from speechner.tagging.transformer.tag_sets import TagSet, context_of

NORM_EPSILON = 1e-5


class Heads:
    """`weights` holds the vectors' `centre`, and each level's layers as `heads.0.hidden.weight` and so on."""

    def __init__(self, tag_sets: Sequence[TagSet], weights: Mapping[str, np.ndarray]) -> None:
        self.tag_sets = tag_sets
        self._centre = weights["centre"].astype(np.float32)
        names = ("hidden.weight", "hidden.bias", "output.weight", "output.bias")
        self._layers = [
            [weights[f"heads.{level}.{name}"].astype(np.float32) for name in names] for level in range(LEVELS)
        ]

    def tree(self, transcript: Transcript, vectors: np.ndarray) -> Transcript:
        """The transcript with the tree predicted from a vector per word. It is well formed as it comes."""
        count = len(vectors)
        if not count:
            return transcript.with_entities(())
        vectors = self.standardised(vectors)
        tags = np.array([[tag_set.outside] * count for tag_set in self.tag_sets])
        probabilities = np.ones((LEVELS, count))
        tags[0], probabilities[0] = self._pass(0, vectors, None)
        starts = np.flatnonzero(self.tag_sets[0].breaks(tags[0]))
        for root in map(slice, starts, [*starts[1:], count]):
            if tags[0, root.start] == self.tag_sets[0].outside:
                continue
            for level in range(1, LEVELS):
                inputs = np.hstack([vectors[root], context_of(self.tag_sets, list(tags[:level, root]))])
                breaks = self.tag_sets[level - 1].breaks(tags[level - 1, root])
                tags[level, root], probabilities[level, root] = self._pass(level, inputs, breaks)
        levels = [
            [tag_set.tags[tag] for tag in row] for tag_set, row in zip(self.tag_sets, tags, strict=True)
        ]
        return from_levels(transcript, levels, probabilities.tolist())

    def standardised(self, vectors: np.ndarray) -> np.ndarray:
        vectors = vectors - self._centre
        vectors -= vectors.mean(axis=1, keepdims=True)
        return vectors / np.sqrt(vectors.var(axis=1, keepdims=True) + NORM_EPSILON)

    def logits(self, level: int, inputs: np.ndarray) -> np.ndarray:
        """`inputs` are standardised vectors, followed on a lower level by their context."""
        hidden_weight, hidden_bias, output_weight, output_bias = self._layers[level]
        return np.maximum(inputs @ hidden_weight.T + hidden_bias, 0) @ output_weight.T + output_bias

    def _pass(
        self, level: int, inputs: np.ndarray, breaks: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        logits = self.logits(level, inputs)
        logits -= logits.max(axis=1, keepdims=True)
        log_probs = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        best = self.tag_sets[level].best_sequence(log_probs, breaks)
        return best, np.exp(log_probs[np.arange(len(best)), best])
