"""What the heads should predict, given trees that may leave families out or name only a family."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from speechner.annotation.levels import LEVELS, OUTSIDE, split_tag, to_levels
from speechner.annotation.quaero import belongs_to
from speechner.annotation.transcript import Transcript
from speechner.tagging.transformer.tag_sets import TagSet, context_of

IGNORED = -100


class Targets(NamedTuple):
    """A row per word. `roots` marks the level 1 tags that would be right; the others are per lower level."""

    roots: np.ndarray
    inner: np.ndarray
    leaves: np.ndarray
    inner_context: np.ndarray
    leaf_context: np.ndarray


class LevelTargets:
    """The inventory comes from the transcripts that are annotated in full, and from any `inherited` tags."""

    def __init__(
        self, transcripts: Sequence[Transcript], inherited: Sequence[Sequence[str]] = ((),) * LEVELS
    ) -> None:
        whole = [transcript for transcript in transcripts if not transcript.unannotated]
        seen = list(map(set, inherited))
        for transcript in whole:
            for tags, level in zip(seen, to_levels(transcript), strict=True):
                tags.update(level)
        self.labels = sorted({label for tags in seen for tag in tags for _, label in split_tag(tag)})
        # Any node may turn out longer than in training.
        continued = [
            {"+".join(f"I-{label}" for _, label in split_tag(tag)) or OUTSIDE for tag in tags}
            for tags in seen
        ]
        self.tag_sets = [
            TagSet(sorted({OUTSIDE, *a, *b}), self.labels) for a, b in zip(seen, continued, strict=True)
        ]
        self._accepted_roots = cache(self._find_accepted_roots)

    def of(self, transcript: Transcript) -> Targets:
        levels = to_levels(transcript)
        numbers = [
            np.array([tag_set.numbers.get(tag, IGNORED) for tag in tags])
            for tag_set, tags in zip(self.tag_sets, levels, strict=True)
        ]
        roots = np.array([self._accepted_roots(tag, transcript.unannotated) for tag in levels[0]])
        # Which level a node is on depends on the nodes around it, so partial trees teach level 1 alone.
        supervised = (
            (numbers[0] != self.tag_sets[0].outside) & (numbers[1] != IGNORED) & (not transcript.unannotated)
        )
        above = [
            np.where(tags == IGNORED, tag_set.outside, tags)
            for tag_set, tags in zip(self.tag_sets, numbers, strict=True)
        ]
        inner, leaves = (np.where(supervised, tags, IGNORED) for tags in numbers[1:])
        return Targets(
            roots, inner, leaves, *(context_of(self.tag_sets, above[:level]).astype(bool) for level in (1, 2))
        )

    def _find_accepted_roots(self, tag: str, unannotated: frozenset[str]) -> np.ndarray:
        """The tag itself, or in a partial tree its sub-types, and any family that the source leaves out."""
        tags = self.tag_sets[0].tags
        right = np.array(
            [
                other == tag
                or (bool(unannotated) and belongs_to(other, tag))
                or any(belongs_to(other[2:], family) for family in unannotated)
                for other in tags
            ]
        )
        known = any(belongs_to(other, tag) for other in tags)
        return right if known else np.ones(len(tags), bool)
