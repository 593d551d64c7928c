"""The 3-pass cascade: one sequence labeller per level, each fed the levels predicted above it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from speechner.annotation.levels import LEVELS, from_levels, to_levels
from speechner.annotation.transcript import Transcript
from speechner.tagging.labellers.labeller import Labelling


@dataclass(frozen=True)
class Cascade:
    kind: ClassVar[str] = "cascade"
    chained: ClassVar[bool] = True

    @property
    def passes(self) -> int:
        return LEVELS

    def tags(self, transcript: Transcript, rank: int) -> Sequence[str]:
        return to_levels(transcript)[rank]

    def tree(self, transcript: Transcript, labellings: Sequence[Labelling]) -> Transcript:
        return from_levels(transcript, *zip(*labellings, strict=True))
