"""The claims of Caubrière et al. (2020), each put to a paired test."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from speechner.scoring.bootstrap import Metric
from speechner.scoring.report import Score
from speechner.scoring.significance import PairedTest, paired_test

_SIGNIFICANT = 0.05
# Saying nothing has an error rate of 100. Between two systems near that, the one that says less wins.
_USELESS_ERROR = 90.0


class Claim(NamedTuple):
    """The claim that `after` does better than `before`. `paper` is the published difference, in points."""

    question: str
    before: str
    after: str
    paper: float | None = None
    metric: Metric | Literal["f1"] = "ser"


def tagger_claims(pattern: str = "{}") -> list[Claim]:
    """`pattern` makes the name of a row from that of a tagger."""
    return [
        Claim(question, pattern.format(before), pattern.format(after), paper)
        for question, before, after, paper in (
            ("3 passes beat 1", "1pass-crf", "3pass-crf", -9.9),
            ("Neural beats CRF", "3pass-crf", "3pass-bilstm-crf", -3.9),
            ("Neural beats CRF", "3pass-crf", "3pass-transformer", None),
        )
    ]


def end_to_end_claims(lm: str) -> list[Claim]:
    def with_4gram(difference: float) -> float | None:
        """The paper's differences hold for its 4-gram only."""
        return difference if lm == "4gram" else None

    curriculum, helps = "The curriculum beats direct transfer", "The LM helps"
    return [
        Claim(curriculum, "e2e-direct-greedy", "e2e-curriculum-greedy", -1.0),
        Claim(curriculum, f"e2e-direct-{lm}", f"e2e-curriculum-{lm}", with_4gram(-0.4)),
        Claim(helps, "e2e-direct-greedy", f"e2e-direct-{lm}", with_4gram(-5.6)),
        Claim(helps, "e2e-curriculum-greedy", f"e2e-curriculum-{lm}", with_4gram(-5.0)),
        Claim(helps, "asr-greedy", f"asr-{lm}", None, "wer"),
    ]


def tested(claims: Sequence[Claim], scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    """A row for each claim whose two systems were scored."""
    return [
        claim_row(
            claim,
            paired_test(scores[claim.before], scores[claim.after], claim.metric),
            [getattr(scores[name], claim.metric) for name in (claim.before, claim.after)],
        )
        for claim in claims
        if claim.before in scores and claim.after in scores and claim.metric != "f1"
    ]


def claim_row(claim: Claim, test: PairedTest, figures: Sequence[float | None] = ()) -> dict[str, Any]:
    """`figures` are those of the two systems on the claim's metric."""
    errors = [100 - value if claim.metric == "f1" else value for value in figures if value is not None]
    useless = min(errors, default=0) >= _USELESS_ERROR
    verdict = "undecided"
    if not useless and test.difference and test.p_value is not None and test.p_value < _SIGNIFICANT:
        verdict = "agrees" if (test.difference > 0) == (claim.metric == "f1") else "disagrees"
    return claim._asdict() | test.to_dict() | {"verdict": verdict, "both_useless": useless}
