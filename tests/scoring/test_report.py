import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import transcripts

from speechner.annotation.inline import from_inline
from speechner.annotation.tokens import from_text
from speechner.errors import SpeechnerError
from speechner.scoring.campaigns.overlap import overlap_f1
from speechner.scoring.report import score_corpus
from speechner.scoring.significance import paired_test

BREST = "<loc.adm.town> <name> Brest </name> </loc.adm.town>"
MAYOR = f"le <func.ind> <kind> maire </kind> de {BREST} </func.ind>"


def corpus(*lines, **fields):
    return {f"u{index}": replace(from_inline(line), **fields) for index, line in enumerate(lines)}


def system(found, total):
    return score_corpus(corpus(*[BREST] * total), corpus(*[BREST] * found, *["Brest"] * (total - found)))


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("21 mai 2012", "vingt et un mai deux mille douze"),
        ("1er", "premier"),
        ("80", "quatre-vingts"),
        ("80", "quatre vingt"),
        ("3,5 %", "trois virgule cinq pour cent"),
        ("2 000", "deux mille"),
        ("14h30", "quatorze heures trente"),
        ("M. Morvan", "monsieur morvan"),
        ("aujourd’hui", "aujourd'hui"),
    ],
)
def test_written_and_spoken_forms_agree(written, said):
    score = score_corpus(corpus(f"Le <x> {written} </x>, oui."), corpus(f"le <x> {said} </x> oui"))
    assert (score.ser, score.wer, score.cer, score.f1) == (0, 0, 0, 100)


def test_without_normalising_only_case_and_invisible_characters_are_forgiven():
    assert score_corpus(corpus("L’É\u00adTÉ"), corpus("l'été"), normalise=False).wer == 0
    assert score_corpus(corpus("2 ans"), corpus("deux ans"), normalise=False).wer == 50


@pytest.mark.parametrize(
    ("option", "ours", "theirs", "wer"),
    [(None, None, None, 100), (None, None, "en", 0), (None, "en", "fr", 0), ("en", "fr", "fr", 0)],
)
def test_the_language_is_the_option_then_the_reference_then_the_hypothesis(option, ours, theirs, wer):
    assert (
        score_corpus(corpus("2", language=ours), corpus("two", language=theirs), language=option).wer == wer
    )


def test_the_types_level_leaves_out_components():
    score = score_corpus(corpus(MAYOR), corpus(f"le maire de {BREST}"), level="types")
    assert (score.cost, score.slots) == (1, 2)


def test_an_unannotated_family_is_left_out_with_its_own_components():
    score = score_corpus(corpus(f"le maire de {BREST}", unannotated=frozenset({"func"})), corpus(MAYOR))
    assert (score.cost, list(score.labels)) == (0, ["loc.adm.town", "name"])


def test_unannotated_components_are_left_out():
    references = corpus("<loc.adm.town> Brest </loc.adm.town>", unannotated=frozenset({"components"}))
    assert score_corpus(references, corpus(BREST)).cost == 0


def test_rates_with_nothing_to_divide_by_are_undefined():
    score = score_corpus(corpus(""), corpus(BREST))
    assert (score.ser, score.wer, score.cer, score.ser_interval, score.cost, score.f1) == (None,) * 4 + (2, 0)
    assert score_corpus({}, {}).to_dict()["f1"] is None


def test_missing_ids_are_deletions_and_extra_ids_insertions():
    brest = from_inline(BREST)
    score = score_corpus({"a": brest, "b": brest}, {"b": brest, "c": replace(brest, repairs=3)})
    assert (score.missing, score.extra, score.repairs) == (("a",), ("c",), 3)
    assert (score.slot_counts.deletions, score.slot_counts.insertions, score.ser, score.wer) == (
        2,
        2,
        100,
        100,
    )


@pytest.mark.parametrize("option", [{"level": "all"}, {"tolerance": -1}, {"tolerance": float("nan")}])
def test_a_wrong_option_is_refused(option):
    with pytest.raises(SpeechnerError, match=next(iter(option))):
        score_corpus({}, {}, **option)


@given(st.lists(st.tuples(transcripts(depth=2, length=5), transcripts(depth=2, length=5)), max_size=3))
def test_order_changes_nothing_and_the_rows_add_up(pairs):
    sides = [{str(index): pair[side] for index, pair in enumerate(pairs)} for side in (0, 1)]
    report = json.loads(json.dumps(score_corpus(*sides).to_dict(), allow_nan=False))
    assert report == score_corpus(*(dict(reversed(side.items())) for side in sides)).to_dict()
    for rows in (report["utterances"], report["labels"].values()):
        assert [sum(row[key] for row in rows) for key in ("cost", "slots")] == [
            report["cost"],
            report["slots"],
        ]


@given(st.text("abc", min_size=1, max_size=40), st.text("abc", max_size=40))
def test_character_errors_are_the_edit_distance(one, other):
    row = list(range(len(other) + 1))
    for index, letter in enumerate(one, 1):
        above, row = row, [index]
        for column, heard in enumerate(other):
            row.append(min(above[column] + (letter != heard), above[column + 1] + 1, row[-1] + 1))
    score = score_corpus({"u": from_text(one)}, {"u": from_text(other)}, normalise=False)
    assert score.cer == pytest.approx(100 * row[-1] / len(one))


@pytest.mark.parametrize("total", [100, 400])
def test_the_interval_is_near_the_binomial_one(total):
    margin = 1.96 * 50 / total**0.5
    assert system(total // 2, total).ser_interval == pytest.approx((50 - margin, 50 + margin), abs=margin / 6)


def test_one_short_utterance_has_no_interval():
    assert system(0, 1).ser_interval is None


def test_pairing_finds_a_gain_that_the_two_intervals_hide():
    before, after = system(50, 100), system(60, 100)
    test = paired_test(before, after)
    assert after.ser_interval[1] > before.ser_interval[0]
    assert test.difference == -10 and test.interval[0] < -10 < test.interval[1] < 0 and test.p_value < 0.01
    assert paired_test(after, before).p_value == test.p_value
    assert paired_test(before, after, "wer").p_value == 1


def test_three_utterances_prove_nothing():
    assert paired_test(system(0, 3), system(3, 3)).p_value == 0.25


def test_a_paired_test_needs_one_reference():
    with pytest.raises(SpeechnerError, match="same reference"):
        paired_test(system(1, 2), system(1, 3))


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("le <func.ind> maire <loc.fac> de Brest </loc.fac> </func.ind>", 100),
        ("le maire de <org.ent> <loc.adm.town> Brest </loc.adm.town> </org.ent>", 0),
        ("<loc.fac> le </loc.fac> maire de <loc.fac> Brest </loc.fac>", 200 / 3),
    ],
)
def test_overlap_f1_compares_the_outermost_entities_by_family(hypothesis, expected):
    assert overlap_f1(corpus(MAYOR), corpus(hypothesis)) == pytest.approx(expected)


def test_overlap_f1_pairs_one_to_one():
    assert overlap_f1(corpus("<pers> a b </pers>"), corpus("<pers> a </pers> <pers> b </pers>")) == 200 / 3


def test_overlap_f1_is_undefined_without_entities_and_needs_the_same_words():
    assert overlap_f1(corpus("oui"), corpus("oui")) is None
    with pytest.raises(SpeechnerError, match="same words"):
        overlap_f1(corpus("oui"), corpus("non"))
