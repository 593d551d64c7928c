import random
from dataclasses import replace

import pytest

from speechner.annotation.inline import from_inline
from speechner.annotation.transcript import Entity, Transcript, Word, concatenate
from speechner.scoring.report import score_corpus
from speechner.scoring.words.alignment import align

OFFICE = (
    "la <org.adm> <kind> mairie </kind> de <loc.adm.town> <name> brest </name> </loc.adm.town> </org.adm>"
)


def scored(reference, hypothesis):
    return score_corpus({"u": reference}, {"u": hypothesis}, normalise=False)


def chain(labels):
    entities = ()
    for label in labels:
        entities = (Entity(label, 0, 2, entities),)
    return Transcript((Word("a"), Word("b")), entities)


def garbled(transcript):
    return replace(transcript, words=tuple(Word(f"{word.text}x") for word in transcript.words))


def test_two_trees_of_the_greatest_depth_get_the_bounded_search():
    score = scored(chain("abcdefghijklmnop"), chain("abcdefgXijklmnop"))
    assert (score.cost, score.approximate) == (0.5, 1)


def test_a_deep_hypothesis_against_an_ordinary_reference_stays_exact():
    score = scored(chain("ab"), chain("abcdefghijklmnop"))
    assert (score.cost, score.approximate) == (14, 0)


def test_a_long_run_of_errors_is_approximate_and_spares_the_rest():
    office, missed = from_inline(OFFICE), from_inline("la mairie de brest")
    reference = concatenate([office] * 41 + [from_inline("puis <pers> lina morvan </pers>")])
    hypothesis = concatenate(
        [garbled(office)] * 40 + [garbled(missed), from_inline("puis lina <org> morvan </org>")]
    )
    score = scored(reference, hypothesis)
    assert (score.cost, score.approximate) == (4 + 2, 1)


def test_an_ordinary_mishearing_of_a_deep_tree_stays_exact():
    reference = from_inline(f"voici l' <func.ind> <kind> adjointe </kind> à {OFFICE} </func.ind> qui parle")
    hypothesis = from_inline(
        "voici la <func.ind> <kind> jointe </kind> </func.ind> à la <org.ent> <kind> mère </kind> rit deux "
        "<loc.adm.town> <name> presse </name> </loc.adm.town> </org.ent> qui parle"
    )
    assert scored(reference, hypothesis).approximate == 0


def test_a_long_line_with_a_dropped_passage_is_scored_in_full():
    rng = random.Random(0)
    words = tuple(Word(f"w{rng.randrange(2000)}") for _ in range(30_000))
    reference = Transcript(words, tuple(Entity("pers", first, first + 2) for first in range(5, 30_000, 20)))
    heard = [Word("euh") if index % 10 == 5 else word for index, word in enumerate(words)]
    gaps = [min(gap, 10_000) + max(gap - 18_000, 0) for gap in range(30_001)]
    score = scored(reference, reference.rewritten(heard[:10_000] + heard[18_000:], gaps))
    counts = score.word_counts
    assert (counts.substitutions, counts.deletions, counts.insertions) == (2200, 8000, 0)
    assert (score.cost, score.slots, score.approximate) == (400, 1500, 0)
    assert score.ser_interval[0] < score.ser < score.ser_interval[1]


@pytest.mark.parametrize("period", [7, 1500, 6000])
def test_a_long_text_that_repeats_itself_stays_in_step(period):
    reference = [f"w{index % period}" for index in range(6000)]
    hypothesis = [word for index, word in enumerate(reference) if index % 50 != 25]
    counts = align(reference, hypothesis).counts
    assert (counts.errors, counts.deletions) == (120, 120)


def test_long_texts_with_nothing_in_common():
    counts = align(["a"] * 6000, ["b"] * 5000).counts
    assert (counts.substitutions, counts.deletions, counts.insertions) == (5000, 1000, 0)


def test_character_errors_add_up_over_the_pieces_of_a_long_line():
    reference = Transcript(tuple(Word(f"w{index:04}") for index in range(2000)))
    words = tuple(
        Word(f"{word.text}s") if index % 4 == 0 else word for index, word in enumerate(reference.words)
    )
    assert scored(reference, Transcript(words)).cer == pytest.approx(100 * 500 / 11_999)
