import unicodedata

import pytest

from speechner.languages.sounds import broad_key, likeness, sound_key


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("fr", "Tivolle, Tivol, Thivol, THIVOLLE"),
        ("fr", "Renault, Renaud, Reno, Reneau"),
        ("fr", "Dupont, Dupond, du Pont"),
        ("fr", "Philippe, Filip"),
        ("fr", "Quimper, Kimpère"),
        ("fr", "Saint-Étienne, Sain Etienne"),
        ("fr", "Gauthier, Gautier, Gotié"),
        ("fr-CA", "François, Franssoi"),
        ("en", "Stephen, Steven"),
        ("en", "Smith, Smyth"),
        ("en", "Thompson, Tomson"),
        ("en", "Reid, Reed, Read"),
        ("en", "McDonald, MacDonald"),
        ("de", "Müller, Muller"),
    ],
)
def test_spellings_of_one_sound_share_a_key(language, spellings):
    assert len({sound_key(each, language) for each in spellings.split(", ")}) == 1


@pytest.mark.parametrize("pair", ["Martin Martine", "Jean Jeanne", "Iran Irak", "Louis Louise", "11 1"])
def test_other_sounds_have_other_keys(pair):
    assert len(set(map(sound_key, pair.split()))) == 2


def test_likeness_ranks_mishearings_above_other_names():
    assert likeness("Tivolle", "Thivol", "fr") == 1
    assert 0.7 <= likeness("Nietzsche", "Niche", "fr") < 1
    assert likeness("France Inter", "France à terre", "fr") >= 0.9
    assert likeness("Bardot", "Pardot", "fr") > likeness("Bardot", "Sardot", "fr")
    assert likeness("Nietzsche", "Marseille", "fr") < 0.4


def test_any_text_has_a_key():
    assert sound_key(unicodedata.normalize("NFD", "Hélène Noël")) == sound_key("Hélène Noël")
    assert sound_key("Москва") == "москва"
    assert sound_key("") == sound_key(" … ") == ""
    assert len(broad_key(sound_key("Benjamin"))) == len(sound_key("Benjamin"))
