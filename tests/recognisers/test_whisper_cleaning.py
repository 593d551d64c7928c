import pytest

from speechner.annotation.tokens import retokenise
from speechner.annotation.transcript import Word, join_words
from speechner.recognisers.whisper.cleaning import (
    mentions_hint,
    supported_by,
    timed_in_order,
    without_credits,
    without_loops,
)


def said(text, start=0.0, pace=0.3, confidence=0.9):
    return [
        Word(token, start + index * pace, start + (index + 1) * pace, confidence)
        for index, token in enumerate(text.split())
    ]


@pytest.mark.parametrize("pace", [0, 0.02, 0.3])
@pytest.mark.parametrize("phrase", ["la mairie de Brest,", "Brest,", "à Brest,"])
def test_a_loop_is_said_once(phrase, pace):
    words = said(f"voici {f'{phrase} ' * 12} enfin", pace=pace)
    assert join_words(without_loops(words)) == f"voici {phrase} enfin"


def test_a_loop_cut_off_by_the_length_limit_leaves_no_stump():
    assert (
        join_words(without_loops(said("la mairie de Brest " * 9 + "la mairie de Br"))) == "la mairie de Brest"
    )


def test_a_copy_that_takes_no_time_goes():
    words = said("Martine Aubry a parlé.") + said("Martine Aubry a parlé.", start=1.2, pace=0)
    assert without_loops(words) == words[:4]


def test_a_loop_inside_a_word():
    assert join_words(without_loops(said("ha" * 60))) == "ha"


@pytest.mark.parametrize(
    "text",
    [
        "oui oui oui",
        "nous nous sommes vus",
        "le 06 22 22 22 22",
        "le 0 8 0 0 0 0 0 0 0 0",
        "le 06 12 34 12 34",
        "1000000000000 euros",
        "il faut partir, il faut partir",
        "zéro zéro zéro zéro zéro zéro sept",
    ],
)
def test_real_repeats_stay(text):
    assert join_words(without_loops(said(text))) == text


def test_a_sentence_said_again_after_each_pause_stays():
    words = [word for turn in range(8) for word in said("Je suis à Lille.", start=2.0 * turn)]
    assert without_loops(words) == words


@pytest.mark.parametrize(
    "credit",
    [
        "Sous-titres réalisés par la communauté d'Amara.org",
        "Sous-titrage Société Radio-Canada",
        "Sous-titrage ST' 501",
        "Subtitles by the Amara.org community",
        "Merci d'avoir regardé cette vidéo !",
    ],
)
def test_credits_go(credit):
    assert join_words(without_credits(said("Il pleut.") + said(credit, 1, confidence=0.4))) == "Il pleut."


@pytest.mark.parametrize(
    "text", ["Le sous-titrage de Radio-Canada est payé par l'État.", "Merci d'avoir regardé ce dossier."]
)
def test_talk_of_subtitles_stays(text):
    assert join_words(without_credits(said(text))) == text


def test_a_hint_respells_what_is_heard_and_adds_nothing():
    heard = said("la maire Martine au bris a parlé mardi")
    assert mentions_hint(said("chez d'Aubry,"), ["Martine Aubry"])
    assert not mentions_hint(said("la ville de Brest"), ["Charles de Gaulle"])
    hinted = said("Kowalczyk, la maire Martine Aubry a parlé Zbigniew")
    assert join_words(supported_by(hinted, heard)) == "la maire Martine Aubry a parlé mardi"


@pytest.mark.parametrize(
    "spans",
    [
        [(0.5, 1.0), (None, None), (1.0, 1.0), (1.0, 1.5)],
        [(None, None), (1.0, 2.0), (0.5, 0.7), (2.5, 9.0), (9.0, 9.5)],
        [(3.0, 3.0), (3.0, 3.0)],
    ],
)
def test_every_word_gets_a_time_inside_the_file_and_in_order(spans):
    words = retokenise(timed_in_order([Word("mot", *span) for span in spans], 0.0, 3.0))
    times = [time for word in words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert len(words) == len(spans)
    assert all(0 <= word.start < word.end <= 3 for word in words)
