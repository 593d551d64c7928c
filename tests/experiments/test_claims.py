import pytest

from speechner.annotation.inline import from_inline
from speechner.experiments import claims
from speechner.experiments.tables import markdown_table
from speechner.scoring.report import score_corpus
from speechner.scoring.significance import PairedTest

RIGHT, SILENT, WORSE = "<loc> brest </loc> dort", "brest dort", "brest <pers> dort </pers>"


def compared(before, after):
    def corpus(tagged):
        return {str(rank): from_inline(tagged) for rank in range(20)}

    scores = {name: score_corpus(corpus(RIGHT), corpus(name)) for name in (before, after)}
    (row,) = claims.tested([claims.Claim("It helps", before, after)], scores)
    return row


def test_no_verdict_is_given_between_two_useless_systems():
    row = compared(WORSE, SILENT)
    assert row["p_value"] < 0.05 and row["verdict"] == "undecided"
    assert "both systems are useless" in markdown_table([row])


def test_one_useful_system_is_enough_for_a_verdict():
    assert (compared(WORSE, RIGHT)["verdict"], compared(RIGHT, WORSE)["verdict"]) == ("agrees", "disagrees")


@pytest.mark.parametrize(("figures", "verdict"), [((1.0, 6.0), "undecided"), ((90.0, 95.0), "agrees")])
def test_a_useless_f1_is_a_low_one(figures, verdict):
    claim = claims.Claim("It helps", "a", "b", metric="f1")
    assert claims.claim_row(claim, PairedTest(5.0, None, 0.01), figures)["verdict"] == verdict
