"""The 1-pass scheme: one labeller, whose tags join a word's three levels."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

from speechner.annotation.levels import LEVELS, OUTSIDE, from_levels, to_levels
from speechner.annotation.transcript import Transcript
from speechner.tagging.labellers.labeller import Labelling

log = logging.getLogger(__name__)

_BETWEEN_LEVELS = " "


def joined_tags(transcript: Transcript) -> list[str]:
    return [_BETWEEN_LEVELS.join(tags) for tags in zip(*to_levels(transcript), strict=True)]


@dataclass(frozen=True)
class OnePass:
    """A tag outside `common` is learned without its inner nodes, or failing that as its root alone."""

    kind: ClassVar[str] = "one-pass"
    chained: ClassVar[bool] = False
    common: Sequence[str]

    @classmethod
    def of(cls, transcripts: Sequence[Transcript], max_tags: int | None) -> Self:
        counts = Counter(tag for transcript in transcripts for tag in joined_tags(transcript))
        common = dict(counts.most_common(max_tags))
        if len(common) < len(counts):
            log.info(
                "the %d commonest of %d joined tags are kept whole; they cover %.1f%% of the words",
                len(common),
                len(counts),
                100 * sum(common.values()) / counts.total(),
            )
        return cls(list(common))

    @property
    def passes(self) -> int:
        return 1

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset(self.common)

    def tags(self, transcript: Transcript, rank: int) -> Sequence[str]:
        return [self._simplified(*levels) for levels in zip(*to_levels(transcript), strict=True)]

    def _simplified(self, root: str, inner: str, leaf: str) -> str:
        choices = ((root, inner, leaf), (root, OUTSIDE, leaf), (root, OUTSIDE, OUTSIDE))
        *fuller, bare = map(_BETWEEN_LEVELS.join, choices)
        return next((tag for tag in fuller if tag in self._common), bare)

    def tree(self, transcript: Transcript, labellings: Sequence[Labelling]) -> Transcript:
        ((tags, probabilities),) = labellings
        levels = [[tag.split(_BETWEEN_LEVELS)[level] for tag in tags] for level in range(LEVELS)]
        return from_levels(transcript, levels, [probabilities] * LEVELS)
