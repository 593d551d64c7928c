"""The metrics of slot filling, on the roots of the trees: conlleval's F1, concept error rate, accuracies."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from speechner.annotation.levels import OUTSIDE, to_levels
from speechner.annotation.transcript import Transcript
from speechner.scoring.bootstrap import RESAMPLES
from speechner.scoring.comparable import folded_tokens
from speechner.scoring.rates import f1_score, per_cent
from speechner.scoring.significance import PairedTest, from_resamples
from speechner.scoring.words.alignment import align


class ConceptCounts(NamedTuple):
    """`other_words` counts the lines whose two sides differ in words, which leaves only `cer` defined."""

    expected: int = 0
    predicted: int = 0
    correct: int = 0
    errors: int = 0
    outside: int = 0
    outside_right: int = 0
    inside: int = 0
    inside_right: int = 0
    other_words: int = 0

    def rates(self) -> dict[str, float | None]:
        on_words = {
            "f1": f1_score(self.correct, self.expected, self.predicted),
            "accuracy_o": per_cent(self.outside_right, self.outside),
            "accuracy_other": per_cent(self.inside_right, self.inside),
        }
        defined = dict.fromkeys(on_words) if self.other_words else on_words
        return {"cer": per_cent(self.errors, self.expected), **defined}


def added(counts: Iterable[ConceptCounts]) -> ConceptCounts:
    return ConceptCounts(*map(sum, zip(*counts, strict=True)))


def count_concepts(
    references: Mapping[str, Transcript], hypotheses: Mapping[str, Transcript]
) -> list[ConceptCounts]:
    """By id, in sorted order. A side that lacks an id has the other's words, with no concept."""
    counts = []
    for name in sorted(references.keys() | hypotheses.keys()):
        bare = (references.get(name) or hypotheses[name]).with_entities(())
        counts.append(_counted(references.get(name, bare), hypotheses.get(name, bare)))
    return counts


def _counted(reference: Transcript, hypothesis: Transcript) -> ConceptCounts:
    reference_roots, hypothesis_roots = (
        [(root.label, root.span) for root in side.entities] for side in (reference, hypothesis)
    )
    errors = align(
        [label for label, _ in reference_roots], [label for label, _ in hypothesis_roots]
    ).counts.errors
    if folded_tokens(reference) != folded_tokens(hypothesis):
        return ConceptCounts(len(reference_roots), len(hypothesis_roots), errors=errors, other_words=1)
    pairs = list(zip(to_levels(reference)[0], to_levels(hypothesis)[0], strict=True))
    outside = [wanted == found for wanted, found in pairs if wanted == OUTSIDE]
    inside = [wanted == found for wanted, found in pairs if wanted != OUTSIDE]
    correct = len(set(reference_roots) & set(hypothesis_roots))
    return ConceptCounts(
        len(reference_roots),
        len(hypothesis_roots),
        correct,
        errors,
        len(outside),
        sum(outside),
        len(inside),
        sum(inside),
    )


def paired_concept_test(
    a: Sequence[ConceptCounts], b: Sequence[ConceptCounts], metric: Literal["f1", "cer"]
) -> PairedTest:
    """The same sentences are drawn for both systems."""
    import numpy as np

    sides = np.array([a, b])

    def difference(drawn: np.ndarray) -> float | None:
        before, after = (ConceptCounts(*totals).rates()[metric] for totals in (drawn @ sides).tolist())
        return None if before is None or after is None else after - before

    whole = difference(np.ones(len(a), int)) if a else None
    if whole is None:
        return PairedTest(None, None, None)
    draws = np.random.default_rng(0).multinomial
    resampled = (difference(draws(len(a), np.full(len(a), 1 / len(a)))) for _ in range(RESAMPLES))
    changed = sum(first != second for first, second in zip(a, b, strict=True))
    return from_resamples(whole, [value for value in resampled if value is not None], changed)
