"""The tags that each of the three levels may take, and the best legal sequence of them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from speechner.annotation.levels import OUTSIDE, split_tag


class TagSet:
    """`labels` is the model's whole inventory, so that every level numbers its B and I parts alike."""

    def __init__(self, tags: Sequence[str], labels: Sequence[str]) -> None:
        self.tags = list(tags)
        self.numbers = {tag: number for number, tag in enumerate(tags)}
        self.outside = self.numbers[OUTSIDE]
        self._labels = list(labels)
        splits = [split_tag(tag) for tag in tags]
        self._paths = [tuple(label for _, label in split) for split in splits]
        self._continued = [tuple(label for begins, label in split if not begins) for split in splits]
        self.continues = np.array([bool(labels) for labels in self._continued])

    @cached_property
    def parts(self) -> np.ndarray:
        """(tags, 2 x labels): the parts of each tag, through which a rare tag learns from common ones."""
        table = np.zeros((len(self.tags), 2 * len(self._labels)), np.float32)
        for row, tag in zip(table, self.tags, strict=True):
            for begins, label in split_tag(tag):
                row[2 * self._labels.index(label) + begins] = 1
        return table

    @cached_property
    def _penalties(self) -> np.ndarray:
        """(before, after): 0 where `after` continues only nodes that `before` has open."""
        legal = [[path[: len(labels)] == labels for labels in self._continued] for path in self._paths]
        return np.where(legal, 0.0, -np.inf).astype(np.float32)

    def breaks(self, sequence: np.ndarray) -> np.ndarray:
        """Where a node of this level starts or ends, which no node below may straddle."""
        pairs = pairwise(sequence)
        return np.array(
            [True, *(not self._paths[a] == self._paths[b] == self._continued[b] for a, b in pairs)]
        )

    def best_sequence(self, log_probs: np.ndarray, breaks: np.ndarray | None = None) -> np.ndarray:
        """Viterbi over (words, tags). Nothing continues into the first word, or across a break."""
        scores = log_probs.copy()
        scores[
            np.ix_(np.zeros(1, int) if breaks is None else np.flatnonzero(breaks), self.continues)
        ] = -np.inf
        best = scores.argmax(axis=1)
        if not self._penalties[best[:-1], best[1:]].any():
            return best
        origins = np.zeros(scores.shape, np.int32)
        running = scores[0]
        for index in range(1, len(scores)):
            candidates = running[:, None] + self._penalties
            origins[index] = candidates.argmax(axis=0)
            running = candidates.max(axis=0) + scores[index]
            running -= running.max()
        best[-1] = running.argmax()
        for index in range(len(scores) - 1, 0, -1):
            best[index - 1] = origins[index, best[index]]
        return best


def context_of(tag_sets: Sequence[TagSet], above: Sequence[np.ndarray]) -> np.ndarray:
    """What a head is told of the levels above: each word's tags there, and whether its root goes on."""
    goes_on = np.append(tag_sets[0].continues[above[0][1:]], False)
    parts = (tag_set.parts[tags] for tag_set, tags in zip(tag_sets, above, strict=False))
    return np.hstack([*parts, goes_on[:, None]], dtype=np.float32)
