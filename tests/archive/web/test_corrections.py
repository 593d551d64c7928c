"""Corrections on a transcript, and what redaction then masks."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import MAYOR, result

from speechner.annotation.inline import to_inline
from speechner.annotation.tokens import is_punctuation
from speechner.archive.web.corrections.entities import add_entity, move_edges, relabel, remove_entity
from speechner.archive.web.corrections.speakers import set_speaker
from speechner.archive.web.corrections.words import rewrite_words
from speechner.archive.web.refusals import Refusal
from speechner.corpora.manifest import from_record, to_record
from speechner.redaction.plan import plan_redaction

CALL = "avec <pers.ind> Simon Thivol </pers.ind> de <loc.adm.town> <name> Brest </name> </loc.adm.town> hier"


def masked(line, transcript):
    return plan_redaction([replace(line, transcript=transcript)], ["pers"], 0.0).stretches


@pytest.mark.parametrize(
    ("span", "text", "tagged"),
    [
        ((2, 3), "Tivolle", "avec <pers> Simon Tivolle </pers> de Brest"),
        ((2, 3), "de Tivolle", "avec <pers> Simon de Tivolle </pers> de Brest"),
        ((1, 2), "Jean Simon", "avec <pers> Jean Simon Thivol </pers> de Brest"),
        ((2, 3), "Thivol,", "avec <pers> Simon Thivol </pers> , de Brest"),
        ((0, 1), "avec monsieur", "avec monsieur <pers> Simon Thivol </pers> de Brest"),
        ((2, 4), "Tivolde", "avec <pers> Simon Tivolde </pers> Brest"),
        ((0, 5), "avec Simon Tivolle de Brest", "avec <pers> Simon Tivolle </pers> de Brest"),
        ((1, 3), "", "avec de Brest"),
        ((3, 4), "d’", "avec <pers> Simon Thivol </pers> d’Brest"),
        ((4, 5), "<b>", "avec <pers> Simon Thivol </pers> de \\<b>"),
    ],
)
def test_an_entity_keeps_the_words_that_replace_its_own(span, text, tagged):
    transcript = result("avec <pers> Simon Thivol </pers> de Brest").transcript
    assert to_inline(rewrite_words(transcript, *span, text)) == tagged


def test_a_respelled_word_keeps_its_measured_time_and_loses_its_confidence():
    old = result(CALL).transcript
    old = replace(old, words=tuple(replace(word, confidence=0.4, speaker="A") for word in old.words))
    new = rewrite_words(old, 2, 3, "Tivolle")
    assert new.words[2] == replace(old.words[2], text="Tivolle", confidence=None)
    assert new.words[:2] == old.words[:2]


def test_words_that_share_a_time_are_guessed_and_masked_with_the_pauses_around():
    line = result("avec Thivol hier")
    new = add_entity(rewrite_words(line.transcript, 1, 2, "monsieur Tivolle"), 2, 3, "pers.ind")
    assert [word.guessed for word in new.words] == [False, True, True, False]
    assert masked(line, new) == [(line.words[0].end, line.words[2].start)]


def test_the_time_of_a_deleted_word_is_masked_with_the_name_beside_it():
    line = result("avec <pers.ind> Ti </pers.ind> vol hier")
    new = rewrite_words(rewrite_words(line.transcript, 2, 3, ""), 1, 2, "Tivolle")
    assert masked(line, new) == [(line.words[1].start, line.words[2].end)]


def test_a_rewritten_entity_loses_its_value_and_the_others_keep_theirs():
    old = result("<amount> 3 </amount> et <amount> 4 </amount>").transcript
    old = old.with_entities(replace(entity, value=old.text_of(entity)) for entity in old.entities)
    assert [entity.value for entity in rewrite_words(old, 0, 1, "13").entities] == [None, "4"]


TYPED = st.lists(st.sampled_from(["Lina", "de", "d'Ys", "l'", ",", ".", "«", "maire", "12"]), max_size=4)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 3), TYPED), min_size=1, max_size=3))
def test_any_rewriting_keeps_times_in_order_and_survives_a_manifest(edits):
    line = result(MAYOR)
    transcript = line.transcript
    for first, length, typed in edits:
        first, size = first % len(transcript.words), len(transcript.words)
        if length < size:
            transcript = rewrite_words(transcript, first, min(first + length, size), " ".join(typed))
    times = [
        time for word in transcript.words if not is_punctuation(word.text) for time in (word.start, word.end)
    ]
    assert times == sorted(times)
    back = from_record(to_record(replace(line, transcript=transcript), detailed=True), Path(), "", True)
    assert (back.transcript.tokens, back.transcript.entities) == (transcript.tokens, transcript.entities)


def tree(correct, *arguments, tagged=CALL):
    return to_inline(correct(result(tagged).transcript, *arguments))


def test_a_type_goes_around_what_it_holds_and_a_component_inside():
    assert "<org> de <loc.adm.town> <name> Brest </name> </loc.adm.town> </org>" in tree(
        add_entity, 3, 5, "org"
    )
    assert "<org> <loc.adm.town> <name> Brest </name> </loc.adm.town> </org>" in tree(add_entity, 4, 5, "org")
    assert "<pers.ind> <name> Simon Thivol </name> </pers.ind>" in tree(add_entity, 1, 3, "name")


def test_a_removed_entity_takes_its_components_and_leaves_its_entities():
    assert tree(remove_entity, 1, 4, "func.ind", tagged=MAYOR).startswith(
        "La maire d' <loc.adm.town> <name> Orl"
    )


def test_a_person_who_becomes_a_place_has_no_first_name():
    assert "<loc.oro> Lina Morvan </loc.oro>" in tree(relabel, 5, 7, "pers.ind", "loc.oro", tagged=MAYOR)
    assert "<pers.coll> <name.first> Lina" in tree(relabel, 5, 7, "pers.ind", "pers.coll", tagged=MAYOR)


def test_edges_move_with_the_name_inside_and_the_parent_outside():
    assert "<name> Brest hier </name> </loc.adm.town>" in tree(move_edges, 4, 5, "loc.adm.town", 4, 6)
    assert "Orléans, </name> </loc.adm.town> </func.ind>" in tree(
        move_edges, 3, 4, "loc.adm.town", 3, 5, tagged=MAYOR
    )
    assert "Lina <pers.ind> <name.last> Morvan" in tree(move_edges, 5, 7, "pers.ind", 6, 7, tagged=MAYOR)
    assert "</func.ind> <loc.adm.town> <name> Orléans" in tree(
        move_edges, 1, 4, "func.ind", 1, 3, tagged=MAYOR
    )
    assert tree(move_edges, 0, 1, "p", 0, 2, tagged="<p> Lina </p> <p> Morvan </p>") == "<p> Lina Morvan </p>"


@pytest.mark.parametrize(
    ("correct", "arguments", "code"),
    [
        (add_entity, (2, 4, "org"), "crossing"),
        (add_entity, (1, 3, "pers.ind"), "already-there"),
        (add_entity, (5, 9, "org"), "no-such-words"),
        (move_edges, (4, 5, "loc.adm.town", 2, 5), "crossing"),
        (remove_entity, (1, 2, "pers.ind"), "no-such-entity"),
        (rewrite_words, (-1, 1, "x"), "no-such-words"),
    ],
)
def test_a_correction_that_cannot_apply_says_why(correct, arguments, code):
    with pytest.raises(Refusal) as refused:
        tree(correct, *arguments)
    assert refused.value.code == code


def test_no_entity_holds_two_speakers():
    transcript = set_speaker(set_speaker(result(CALL).transcript, 0, 6, "A"), 2, 6, "B")
    assert [entity.span for entity in transcript.entities] == [(1, 2), (2, 3), (4, 5)]
    with pytest.raises(Refusal, match="two speakers"):
        move_edges(transcript, 1, 2, "pers.ind", 1, 3)
