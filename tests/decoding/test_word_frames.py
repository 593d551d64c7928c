"""The searches over frames whose units are written words."""

import math

import numpy as np
import pytest

from speechner.annotation.inline import to_inline
from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Word
from speechner.decoding.greedy import GreedySearch
from speechner.decoding.pool import SearchPool
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tree_search import TreeSearch
from speechner.decoding.units import Units
from speechner.decoding.word_frames import word_posteriors
from speechner.lm.estimation import estimate

pytest.importorskip("kenlm")

LABELS = ("date", "year")
UNITS = Units((), LABELS)


def frames(text, opens=(), closes=(), rival=None):
    """`opens` holds (word, slot, label, probability), and `closes` holds (word, slot, probability)."""
    choices = [[(word, 0.0)] for word in tokenise(text)]
    if rival:
        index, other, share = rival
        choices[index] = [(choices[index][0][0], math.log(1 - share)), (Word(other), math.log(share))]
    before, after = (np.full((len(choices), 2, size), 1e-9) for size in (3, 2))
    for word, slot, label, probability in opens:
        before[word, slot, 1 + LABELS.index(label)] = probability
    for word, slot, probability in closes:
        after[word, slot, 1] = probability
    for slots in (before, after):
        slots[..., 0] = 1 - slots[..., 1:].sum(axis=2)
    return word_posteriors(choices, np.log(before), np.log(after), LABELS, "fr")


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "lm.arpa"
    text = ["en <date> <year> deux mille quatre </> </> oui", "la mer monte", "la mer baisse"]
    estimate([line.split() for line in text * 3], 4, path)
    return TreeSearch(UNITS, path, BeamSettings(lm_weight=1, word_bonus=0, tag_bonus=0))


def test_words_keep_their_case_and_spacing_and_repeats_are_not_merged(search):
    opens, closes = [(3, 0, "date", 0.99), (3, 1, "year", 0.99)], [(3, 0, 0.99), (3, 1, 0.99)]
    posteriors = frames("Oui oui en 2004, l'an", opens, closes)
    for each in (search, GreedySearch(UNITS)):
        assert to_inline(each(posteriors)) == "Oui oui en <date> <year> 2004 </year> </date> , l'an"


def test_the_language_model_chooses_among_the_likely_words(search):
    posteriors = frames("La mère monte.", rival=(1, "mer", 0.3))
    assert GreedySearch(UNITS)(posteriors).text == "La mère monte."
    assert [item.transcript.text for item in search.best(posteriors, 5)] == [
        "La mer monte.",
        "La mère monte.",
    ]


def test_the_language_model_reads_digits_as_they_are_said_and_skips_punctuation(search):
    written, said = (
        search.best(frames(text), 1)[0].score for text in ("En 2004, oui.", "en deux mille quatre oui")
    )
    assert written == pytest.approx(said, abs=1e-4)


def test_no_entity_is_made_of_punctuation_alone(search):
    assert not search(frames("la mer , monte", [(2, 0, "date", 0.99)], [(2, 0, 0.99)])).entities


def test_other_processes_give_the_same_words(search):
    clips = [frames("La mère monte.", rival=(1, "mer", 0.3)), frames("")]
    with SearchPool(search, 2) as pool:
        assert pool(clips) == list(map(search, clips))
