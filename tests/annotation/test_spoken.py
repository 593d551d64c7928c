import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words
from trees import transcripts

from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript, Word
from speechner.languages.spoken import comparable_form, spoken_form

FRENCH = {
    "Aujourd’hui, la Côte-d'Ivoire : l'Œuvre !": "aujourd'hui la côte d'ivoire l'oeuvre",
    "Or\u00adlé\u200bans_Sud 😀 ❤️": "orléans sud",
    "le 21 mai 2012": "le vingt et un mai deux mille douze",
    "21/05/2012": "vingt et un mai deux mille douze",
    "2012-05-01": "premier mai deux mille douze",
    "le 1 mai, le 02 juin": "le premier mai le deux juin",
    "1er 1ᵉʳ 1re 1ère 2e 2nde 80e 21èmes": (
        "premier premier première première deuxième seconde quatre vingtième vingt et unièmes"
    ),
    "XIXe siècle, xxe siècle": "dix neuvième siècle vingtième siècle",
    "Louis XIV, François Ier, Charles X": "louis quatorze françois premier charles dix",
    "Le CD de Malcolm X, Ce DIX, la Vie": "le cd de malcolm x ce dix la vie",
    "80, 200": "quatre vingts deux cents",
    "21 heures, 1h, 1 heure": "vingt et une heures une heure une heure",
    "21 personnes, 1 voiture, 1 comité, 21 rue Bara": (
        "vingt et une personnes une voiture un comité vingt et un rue bara"
    ),
    "3,5 %, 3,05%": "trois virgule cinq pour cent trois virgule zéro cinq pour cent",
    "dix pourcent": "dix pour cent",
    "2 000, 2\u202f000, 2\u00a0000, 2.000": "deux mille deux mille deux mille deux mille",
    "en 2012 300 personnes": "en deux mille douze trois cents personnes",
    "14h30, 14 h 30, 14:30": "quatorze heures trente quatorze heures trente quatorze heures trente",
    "09h05, 20h00, 24h/24": "neuf heures cinq vingt heures vingt quatre heures sur vingt quatre",
    "12 €, $5, 3,50 €, 1 £": "douze euros cinq dollars trois euros cinquante une livre",
    "2 millions €, 1,5 M€": "deux millions d'euros un virgule cinq million d'euros",
    "3 km, 50 km/h, 1kg, 5 m²": "trois kilomètres cinquante kilomètres heure un kilo cinq mètres carrés",
    "-3 °C, −4, 5 - 6": "moins trois degrés celsius moins quatre cinq six",
    "2 l'ont dit, 3 t-shirts": "deux l'ont dit trois t shirts",
    "n° 338, nº2": "numéro trois cent trente huit numéro deux",
    "M. Roy, Mme Roy, Dr Roy, Me Roy, St-Malo": "monsieur roy madame roy docteur roy maître roy saint malo",
    "Me voici, J.-M. Roy, S.N.C.F.": "me voici j m roy sncf",
    "No. 3, 1/100": "numéro trois un sur cent",
    "06 12, 007": "zéro six douze zéro zéro sept",
    "06.12.05.11.20": "zéro six douze zéro cinq onze vingt",
    "1914-1918": "mille neuf cent quatorze mille neuf cent dix huit",
    "A4, 3½, 10², ٣": "a quatre trois et demi dix au carré trois",
    "39310 Lamoura": "trente neuf trois cent dix lamoura",
    "Rue Haute, 39 310 Lamoura": "rue haute trente neuf trois cent dix lamoura",
    "39 310 Français": "trente neuf mille trois cent dix français",
    "75012 Paris": "soixante quinze mille douze paris",
}
ENGLISH = {
    "in 1969, 1905 and the 1960s": "in nineteen sixty nine nineteen oh five and the nineteen sixties",
    "1st, 22nd, May 3": "first twenty second may third",
    "5/21/2012": "may twenty first twenty twelve",
    "$3.50, $1, $0.05, $2m": "three dollars fifty cents one dollar five cents two million dollars",
    "in 1999 $5 million": "in nineteen ninety nine five million dollars",
    "Mr. Smith doesn’t": "mister smith doesn't",
    "St. Louis, Main St.": "saint louis main street",
    "105, 2,000, 3.14%": "one hundred and five two thousand three point one four percent",
    "5:05 p.m., 7am, 9:00": "five oh five p m seven a m nine o'clock",
    "Henry VIII and I, World War II": "henry the eighth and i world war two",
    "555-0123": "five five five oh one two three",
}
PIECES = """
    0 1 2 05 21 80 000 310 1969 39310 , . : / - − ' ( ) % € $ ° ² ½ + # h m l s e er ème th km °C n M. M Me St
    I V X XIV xiv
    Louis mai May heures am d' qu' œ É mme & _ pourcent st
"""
texts = st.lists(st.sampled_from([*PIECES.split(), *" " * 30]), max_size=14).map("".join)
languages = st.sampled_from(["fr", "en", "de"])


def said(text, language="fr", form=spoken_form):
    return form(from_text(text), language).text


@pytest.mark.parametrize(("written", "spoken"), FRENCH.items())
def test_french_is_read_aloud(written, spoken):
    assert said(written) == said(spoken) == spoken


@pytest.mark.parametrize(("written", "spoken"), ENGLISH.items())
def test_english_is_read_aloud(written, spoken):
    assert said(written, "en") == said(spoken, "en") == spoken


@pytest.mark.parametrize(
    ("language", "variants"),
    [
        ("fr", "21|vingt-et-un|vingt et une"),
        ("fr", "80|quatre-vingts|quatre-vingt"),
        ("fr", "200|deux cents|deux cent"),
        ("fr", "31 girafes|trente et une girafes"),
        ("fr", "1914|dix-neuf cent quatorze|mil neuf cent quatorze"),
        ("fr", "3 kg|trois kilos|trois kilogrammes"),
        ("fr", "9 km/h|neuf kilomètres par heure|neuf kilomètres à l'heure|neuf kilomètres-heure"),
        ("en", "105|one hundred five|one hundred and five|a hundred and five"),
        ("en", "1969|1,969|nineteen sixty-nine|nineteen hundred and sixty nine"),
        ("en", "2012|twenty twelve|two thousand and twelve"),
        ("en", "$3.50|three dollars fifty|three dollars and fifty cents"),
        ("en", "06|oh six|zero six"),
        ("en", "5 AM|five a.m.|five am"),
        ("en", "5%|five per cent"),
    ],
)
def test_ways_to_say_one_thing_compare_equal(language, variants):
    assert len({said(text, language, comparable_form) for text in variants.split("|")}) == 1


def test_a_wrong_article_is_still_an_error():
    assert said("lui et une amie", form=comparable_form) == "lui et une amie"


@pytest.mark.parametrize("form", [spoken_form, comparable_form])
@pytest.mark.parametrize("language", ["fr", "en"])
@pytest.mark.parametrize("text", ["m a r c h", "oh six", "five h m g", "M A X I V"])
def test_spelled_letters_are_left_alone(text, language, form):
    assert said(text, language, form) == text.lower()


def test_language_codes():
    assert {said("2", code) for code in (None, "FR", "fr-FR", "fr_CA")} == {"deux"}
    assert said("2", "en-US") == "two"
    assert said("Dr. Groß-Gerau, 21 %!", "de") == "dr groß gerau 21 %"


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        (
            "le <d> <a> 21 </a> / <b> 05 </b> / <c> 2000 </c> </d> .",
            "le <d> <a> vingt et un </a> <b> mai </b> <c> deux mille </c> </d>",
        ),
        ("<a> <v> 2 000 </v> <u> km/h </u> </a>", "<a> <v> deux mille </v> <u> kilomètres heure </u> </a>"),
        ("<v> 14 </v> <u> h </u> <v> 30 </v>", "<v> quatorze </v> <u> heures </u> <v> trente </v>"),
        ("d' <a> « Orléans » </a> <b> ! </b>", "d' <a> orléans </a>"),
    ],
)
def test_entities_follow_their_words(written, spoken):
    assert to_inline(spoken_form(from_inline(written), "fr")) == spoken


def test_new_words_share_the_time_and_keep_the_confidence():
    written = Transcript(
        (Word("1", 1.0, 1.5, 0.5), Word("000", 1.5, 2.0, 0.9), Word("Saint-Denis", 3.0, 4.0, 0.7))
    )
    assert spoken_form(written, "fr").words == (
        Word("mille", 1.0, 2.0, 0.5),
        Word("saint", 3.0, 3.5, 0.7),
        Word("denis", 3.5, 4.0, 0.7),
    )


@pytest.mark.parametrize("language", ["fr", "en"])
@pytest.mark.parametrize(
    "text",
    [
        "7" * 5000,
        "0" * 5000,
        "1," + "7" * 5000,
        "7" * 5000 + "e",
        "7" * 5000 + "th",
        "111 " * 2000,
        "X" * 5000,
    ],
)
def test_very_long_numbers(text, language):
    assert said(text, language).replace(" ", "").isalpha()


@given(st.integers(0, 10**12 - 1))
def test_digits_equal_their_spelling(number):
    for language, separator in (("fr", " "), ("fr", "."), ("en", ",")):
        spelled = said(num2words(number, lang=language), language, comparable_form)
        for written in (str(number), f"{number:,}".replace(",", separator)):
            assert said(written, language, comparable_form) == spelled


@given(texts | st.text(), languages, st.sampled_from([spoken_form, comparable_form]))
def test_reading_twice_changes_nothing(text, language, form):
    once = form(from_text(text), language)
    assert form(once, language) == once
    assert language == "de" or not any(map(str.isdecimal, once.text))


@given(texts, languages)
def test_the_spoken_text_tokenises_to_the_same_words(text, language):
    once = spoken_form(from_text(text), language)
    assert from_text(once.text).tokens == once.tokens


@given(transcripts(vocabulary=("Brest", "21", "h", "30", "km", "%", "14h30", "Saint-Malo", "M.")), languages)
def test_trees_survive_and_times_stay_in_order(transcript, language):
    words = tuple(replace(word, start=rank, end=rank + 1) for rank, word in enumerate(transcript.words))
    spoken = spoken_form(replace(transcript, words=words), language)
    assert [(node.label, depth) for node, depth in spoken.nodes()] == [
        (node.label, depth) for node, depth in transcript.nodes()
    ]
    assert spoken.tokens == spoken_form(transcript.with_entities(()), language).tokens
    times = [0, *(time for word in spoken.words for time in (word.start, word.end)), len(words)]
    assert all(earlier <= later for earlier, later in pairwise(times))


def test_num2words_is_not_imported_for_text_without_numbers():
    script = """
import sys
from speechner.annotation import tokens
from speechner.languages import spoken
spoken.comparable_form(tokens.from_text("M. Roy a dix-neuf cents amis"), "fr")
assert "num2words" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
