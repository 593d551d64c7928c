import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import transcripts

from speechner.annotation.inline import from_inline
from speechner.scoring.report import score_corpus

LINA_MORVAN = "<pers> <name.first> lina </name.first> <name.last> morvan </name.last> </pers> arrive"


def cost(reference, hypothesis, **options):
    sides = ({"u": from_inline(side) if isinstance(side, str) else side} for side in (reference, hypothesis))
    return score_corpus(*sides, normalise=False, **options).cost


def timed(transcript, *gaps):
    """Each word lasts from one gap to the next."""
    transcript = from_inline(transcript) if isinstance(transcript, str) else transcript
    words = zip(transcript.words, gaps[:-1], gaps[1:], strict=True)
    return replace(transcript, words=tuple(replace(word, start=start, end=end) for word, start, end in words))


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("à <loc> quimpère </loc> demain", 0),
        ("à <loc> quin père </loc> demain", 0),
        ("à <loc> quin </loc> père demain", 0),
        ("à <loc> quin père demain </loc>", 0.5),
        ("à <org> quin père </org> demain", 0.5),
        ("à quin père demain", 1),
        ("à euh <loc> quimper </loc> demain", 0),
        ("à <loc> euh quimper euh </loc> demain", 0),
        ("à <loc> euh </loc> quimper demain", 0.5),
        ("<loc> à euh quimper </loc> demain", 0.5),
        ("euh <loc> à quimper </loc> demain", 0.5),
        ("à demain", 1),
        ("à <loc> demain </loc>", 2),
        ("à <loc> quimpère </loc>", 0),
        ("<loc> quimpère </loc> demain", 0),
        ("", 1),
    ],
)
def test_a_boundary_moves_only_within_its_run_of_errors(hypothesis, expected):
    assert cost("à <loc> quimper </loc> demain", hypothesis) == expected


@pytest.mark.parametrize(
    "hypothesis",
    [
        "<pers> <name.first> nina </name.first> </pers> arrive",
        "<pers> <name.last> morvant </name.last> </pers> arrive",
    ],
)
def test_the_one_word_left_goes_to_the_component_spelled_like_it(hypothesis):
    assert cost(LINA_MORVAN, hypothesis) == 1


def test_a_tree_with_no_word_left_is_all_deletions():
    assert cost(LINA_MORVAN, "arrive") == 3


def test_times_on_one_side_change_nothing():
    assert (
        cost("à <loc> quimper </loc> demain", timed("a <loc> quin père </loc> demain", 50, 51, 52, 53, 54))
        == 0
    )


def test_times_on_both_sides_narrow_a_run_of_errors():
    reference = timed("tout près de <loc> quimper </loc> demain", 0, 0.4, 0.8, 1, 2, 3)
    gaps = (0, 0.4, 0.8, 1, 2, 3)
    assert cost(reference, timed("toute prêt deux <loc> quimpère </loc> demain", *gaps)) == 0
    assert cost(reference, timed("toute prêt <loc> deux quimpère </loc> demain", *gaps)) == 0
    early = timed("toute <loc> prêt deux quimpère </loc> demain", *gaps)
    assert cost(reference, early) == 0.5
    assert cost(reference, early, tolerance=0.6) == 0


def test_with_no_boundary_in_reach_the_nearest_is_taken():
    reference = timed("à <loc> quimper </loc> demain", 0, 1, 2, 3)
    assert cost(reference, timed("a <loc> quimpère </loc> deux", 0, 1.3, 2.3, 3), tolerance=0) == 0


def test_an_entity_during_which_nothing_was_heard_is_a_deletion():
    reference = timed("<loc> quimper </loc> demain", 0, 1, 2)
    assert cost(reference, timed("<loc> deux </loc>", 1.5, 2)) == 2


def test_a_word_that_swallows_a_name_stands_for_it():
    assert cost(timed("vers <loc> caen </loc>", 0, 0.4, 0.6), timed("<loc> volcan </loc>", 0, 0.6)) == 0


@pytest.mark.parametrize("last", ["demain", "deux"])
def test_correct_words_keep_exact_boundaries_whatever_the_tolerance(last):
    gaps = (0, 0.1, 0.2, 0.3, 0.4)
    reference = timed("à <loc> quimper </loc> dès demain", *gaps)
    assert cost(reference, timed(f"<loc> à quimper </loc> dès {last}", *gaps), tolerance=5) == 0.5


@given(transcripts(depth=3), transcripts(depth=3), st.none() | st.integers(), st.integers(0, 2))
def test_any_two_transcripts_have_a_cost_within_bounds(reference, hypothesis, seed, tolerance):
    if seed is not None:
        rng = random.Random(seed)
        reference, hypothesis = (
            timed(side, *sorted(rng.randrange(12) / 2 for _ in range(len(side.words) + 1)))
            for side in (reference, hypothesis)
        )
    ours, theirs = len(list(reference.nodes())), len(list(hypothesis.nodes()))
    assert abs(ours - theirs) <= cost(reference, hypothesis, tolerance=tolerance) <= ours + theirs


@given(transcripts(), st.sets(st.integers(0, 7)))
def test_misheard_words_alone_cost_nothing(reference, wrong):
    reference = replace(
        reference, words=tuple(replace(word, text=f"w{n}") for n, word in enumerate(reference.words))
    )
    words = tuple(replace(word, text="x") if n in wrong else word for n, word in enumerate(reference.words))
    assert cost(reference, replace(reference, words=words)) == 0
