"""HIPE's coarse F1: the roots, by family, micro-averaged."""

from collections.abc import Sequence

from speechner.annotation.quaero import family
from speechner.annotation.transcript import Transcript
from speechner.scoring.rates import f1_score


def coarse_f1(references: Sequence[Transcript], hypotheses: Sequence[Transcript]) -> dict[str, float | None]:
    """Both sides hold the same words. Strict F1 needs both boundaries, and fuzzy one word in common.

    As in HIPE's scorer, a prediction uses up the first free reference that it overlaps, whatever its type.
    """
    strict = fuzzy = 0
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        free = list(reference.entities)
        for predicted in hypothesis.entities:
            overlapped = next(
                (gold for gold in free if gold.first < predicted.stop and predicted.first < gold.stop), None
            )
            if overlapped:
                free.remove(overlapped)
                if family(overlapped.label) == family(predicted.label):
                    fuzzy += 1
                    strict += overlapped.span == predicted.span
    sizes = [sum(len(item.entities) for item in side) for side in (references, hypotheses)]
    return {"strict_f1": f1_score(strict, *sizes), "fuzzy_f1": f1_score(fuzzy, *sizes)}
