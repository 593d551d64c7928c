"""The scheme of ETAPE's best system (Raymond, 2013): a labeller per label, each unaware of the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import ClassVar, Self

from speechner.annotation.levels import OUTSIDE
from speechner.annotation.spans import Span, nested, spans_of
from speechner.annotation.transcript import Transcript
from speechner.tagging.labellers.labeller import Labelling


@dataclass(frozen=True)
class Binary:
    """Of nodes that share a span, the label that comes first in `labels` goes outside."""

    kind: ClassVar[str] = "binary"
    chained: ClassVar[bool] = False
    labels: Sequence[str]

    @classmethod
    def of(cls, transcripts: Sequence[Transcript]) -> Self:
        is_leaf: dict[str, list[bool]] = defaultdict(list)
        for transcript in transcripts:
            for entity, depth in transcript.nodes():
                is_leaf[entity.label].append(bool(depth) and not entity.children)
        return cls(sorted(is_leaf, key=lambda label: (fmean(is_leaf[label]), label)))

    @property
    def passes(self) -> int:
        return len(self.labels)

    def tags(self, transcript: Transcript, rank: int) -> Sequence[str]:
        """A node inside another of its own label cannot be written."""
        tags = [OUTSIDE] * len(transcript.words)
        for node in transcript.keeping(self.labels[rank].__eq__).entities:
            tags[node.first : node.stop] = [f"I-{node.label}"] * (node.stop - node.first)
            tags[node.first] = f"B-{node.label}"
        return tags

    def tree(self, transcript: Transcript, labellings: Sequence[Labelling]) -> Transcript:
        spans: list[Span] = []
        for tags, probabilities in labellings:
            spans += (
                replace(span, confidence=fmean(probabilities[span.first : span.stop]))
                for span in spans_of(tags)
            )
        return nested(transcript, spans)
