"""The labels that a correction tool offers."""

from collections.abc import Iterable

from speechner.annotation import quaero
from speechner.corpora.manifest import Utterance


def offered_labels(lines: Iterable[Utterance]) -> set[str]:
    """Those of the lines. If they are Quaero's, all of Quaero's, since the user may need another."""
    labels = {node.label for line in lines for node, _ in line.transcript.nodes()}
    return labels | quaero.LABELS if labels <= quaero.LABELS else labels
