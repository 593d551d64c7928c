"""One spelling for the mentions of a name. In these texts, `Tivol/4` is a word heard with confidence 0.4."""

import re
from dataclasses import replace

import pytest

from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import join_words
from speechner.recognisers.spelling.mentions import with_one_spelling
from speechner.recognisers.spelling.name_list import NameList


def plain(text):
    return re.sub(r"/\d", "", text)


def spelled(text, language="fr", listed=()):
    unsure = {word: int(digit) / 10 for word, digit in re.findall(r"([\w']+)/(\d)", text)}
    words = [replace(word, confidence=unsure.get(word.text, 0.99)) for word in tokenise(plain(text))]
    return join_words(with_one_spelling(words, language, NameList(listed)))


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("Ici Simon Tivol/5. Merci Thivol/4. Tivolle/8 part, et Tivolle/8 rit.", "Tivolle " * 4),
        ("Ici Simon Tivolle. Tivol/6 revient.", "Tivolle " * 2),
        ("Ici Anne Morelle/9, puis Anne Morel.", "Morel " * 2),
        ("Ici Anne Kervadec, puis Anne Kerfadek/7.", "Kervadec " * 2),
    ],
)
def test_mentions_take_the_surest_spelling(heard, expected):
    assert re.findall(r"\b(?:Th?iv|Mor|Ker)\w+", spelled(heard)) == expected.split()


def test_a_listed_spelling_wins_and_is_never_changed():
    assert spelled("Ici Tivolle, puis Thivol/4.", listed=["Simon Thivol"]) == "Ici Thivol, puis Thivol."
    assert spelled("Ici Dupont, puis Dupond/4.", listed=["Dupont", "Dupond"]) == "Ici Dupont, puis Dupond."


def test_a_possessive_keeps_its_ending():
    assert spelled("I met Thompson at Tomson's/5 house.", "en") == "I met Thompson at Thompson's house."


@pytest.mark.parametrize(
    "text",
    [
        "Ici Martin et Martine/4.",
        "Ici Jean et Jeanne/4.",
        "Ici Michel et Michèle/4.",
        "Ici Pascal/4 et Pascale.",
        "Entre l'Iran et l'Irak/4.",
        "Entre l'Irlande et l'Islande/4.",
        "En Australie, un Australien/4.",
        "Un Parisien/4 et des Parisiens.",
        "Ici Jean Dupont et Marie Dupond/4.",
        "Ici Jean Dupont, Marie Dupond/8 et enfin Dupon/4.",
        "Ici Renault et Renaud.",
        "Il est à Orange. Oranges/5 et citrons.",
        "Voici Boulanget. Boulanger/5, il aime être boulanger.",
    ],
)
def test_different_names_stay_apart(text):
    assert spelled(text) == plain(text)


def test_a_language_with_no_rules_is_left_alone():
    assert spelled("Hier Müller und Muller/4.", "de") == "Hier Müller und Muller."
