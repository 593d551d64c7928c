"""The labels that a correction tool offers."""

from collections.abc import Iterable

from speechner.annotation import quaero
from speechner.corpora.manifest import Utterance


def offered_labels(lines: Iterable[Utterance]) -> set[str]:
    """Those of the lines. If they are default labels, all of those, since the user may need another."""
    labels = {node.label for line in lines for node, _ in line.transcript.nodes()}
    known = quaero.LABELS | quaero.IDENTIFIERS
    return set(known) if labels <= known else labels
