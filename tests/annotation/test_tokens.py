import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechner.annotation.sentences import split_sentences
from speechner.annotation.tokens import from_text, plain, retokenise
from speechner.annotation.transcript import Word


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("aujourd'hui la mairie d'Orléans", "aujourd'hui la mairie d' Orléans"),
        ("aujourd’hui la mairie d’Orléans", "aujourd'hui la mairie d' Orléans"),
        (unicodedata.normalize("NFD", "jusqu'à\u00a0l'été"), "jusqu' à l' été"),
        ("M. Le Drian, à 14h30 : 3,5 %.", "M. Le Drian , à 14h30 : 3,5 % ."),
        ("Saint-Jean-d'Angély (Charente-Maritime)...", "Saint-Jean-d'Angély ( Charente-Maritime ) ..."),
        ("écrivez à a.b@example.org.", "écrivez à a.b@example.org ."),
        ("Or\u00adlé\u200bans \u200b!", "Orléans !"),
    ],
)
def test_tokens(text, tokens):
    assert [plain(token) for token in from_text(text).tokens] == tokens.split()


@given(st.text(alphabet="aé1 '’-.,dl<>M", max_size=40))
def test_no_character_or_space_is_lost(text):
    assert from_text(text).text == " ".join(text.split())


def test_a_recognisers_pieces_give_the_same_tokens_with_their_times():
    pieces = [
        Word("aujourd", 0.0, 0.3, 0.9),
        Word("'hui", 0.3, 0.5, 0.8, glued=True),
        Word("d", 0.5, 0.6, 1.0),
        Word("'Orléans.", 0.6, 1.0, 0.7, glued=True),
    ]
    assert [(word.text, word.start, word.end, word.confidence) for word in retokenise(pieces)] == [
        ("aujourd'hui", 0.0, 0.5, 0.8),
        ("d'", 0.5, 0.6, 1.0),
        ("Orléans", 0.6, 1.0, 0.7),
        (".", 1.0, 1.0, 0.7),
    ]


def test_sentences_end_at_a_stop_but_not_after_an_initial():
    sentences = split_sentences(from_text("M. J. Morvan arrive. Il pleut ! Encore"))
    assert [sentence.text for sentence in sentences] == ["M. J. Morvan arrive.", "Il pleut !", "Encore"]


def test_a_joined_emoji_is_kept():
    assert from_text("oui 👨\u200d🔬 !").text == "oui 👨\u200d🔬 !"
