"""The figures on dev by which a transformer tagger's training is followed."""

from collections.abc import Sequence

from speechner.annotation.transcript import Transcript
from speechner.scoring.report import score_corpus


def dev_figures(references: Sequence[Transcript], found: Sequence[Transcript]) -> dict[str, float | None]:
    """`dev_error` is the slot error rate, or the cost where there is no slot. Both have the same words."""
    sides = ({str(rank): line for rank, line in enumerate(side)} for side in (references, found))
    score = score_corpus(next(sides), next(sides), normalise=False)
    return {"dev_f1": score.f1, "dev_error": score.cost if score.ser is None else score.ser}
