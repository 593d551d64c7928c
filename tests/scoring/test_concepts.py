import json

import pytest

from speechner.annotation.inline import from_inline
from speechner.scoring.campaigns.concepts import ConceptCounts, added, count_concepts, paired_concept_test


def test_score_gives_the_metrics_of_slot_filling_on_column_files(cli, tmp_path):
    # One chunk is right, one is cut in two by a stray I-, and one is missed.
    sides = {"ref": "O B-a B-b I-b I-b O B-c O", "hyp": "O I-a B-b O I-b O O O"}
    for name, tags in sides.items():
        (tmp_path / name).write_text("".join(f"w {tag}\n" for tag in tags.split()))
    run = cli("score", tmp_path / "ref", tmp_path / "hyp", "--metric=concepts", "--json")
    expected = {"f1": 100 / 3, "cer": 100 / 3, "accuracy_o": 100, "accuracy_other": 40}
    assert json.loads(run.stdout)["concepts"] == pytest.approx(expected)
    assert "33.33" in cli("score", tmp_path / "ref", tmp_path / "hyp", "--metric=concepts").stdout


def test_other_words_leave_only_the_concept_error_rate_and_a_missing_line_is_deleted():
    references = {"1": from_inline("à <a> brest </a>"), "2": from_inline("<b> hier </b>")}
    rates = added(count_concepts(references, {"1": from_inline("<a> presse </a>")})).rates()
    assert rates == {"cer": 50, "f1": None, "accuracy_o": None, "accuracy_other": None}


def test_the_paired_test_tells_a_steady_gain_from_an_even_trade():
    right, wrong = ConceptCounts(1, 1, 1), ConceptCounts(1, 1, 0, 1)
    gain = paired_concept_test([right, wrong] * 20, [right] * 40, "f1")
    assert gain.difference == 50 and gain.p_value < 0.01
    assert paired_concept_test([right, wrong] * 20, [wrong, right] * 20, "f1").p_value > 0.5
