"""What is chosen for masking: personal data, repeats, the user's lists, and pseudonyms."""

from dataclasses import replace

import pytest

from speechner.annotation.inline import from_inline
from speechner.annotation.tokens import from_text
from speechner.corpora.manifest import Utterance
from speechner.redaction.plan import plan_redaction
from speechner.redaction.pseudonyms import Pseudonyms
from speechner.redaction.verification import still_heard


def plan(*tagged, types=("personal",), language="fr", **options):
    """A line for each text, with a word each half second. `[` and `]` stand for the tags of a person."""
    lines = []
    for rank, text in enumerate(tagged):
        item = from_inline(text.replace("[", "<pers.ind> ").replace("]", " </pers.ind>"))
        words = tuple(replace(word, start=at / 2, end=(at + 1) / 2) for at, word in enumerate(item.words))
        item = replace(item, words=words, language=language).shifted(100 * rank)
        lines.append(Utterance(str(rank), item, offset=100 * rank))
    return plan_redaction(lines, types, 0.1, **options)


def masked(*tagged, **options):
    return [mask.text for mask in plan(*tagged, **options).placed]


@pytest.mark.parametrize(
    ("language", "tagged", "expected"),
    [
        ("fr", "Je suis né le 21 mai 1980 à Tours, et marié le 4 juillet 2005.", ["21 mai 1980"]),
        ("fr", "née à Brest le douze janvier deux mille trois", ["douze janvier deux mille trois"]),
        ("fr", "Date de naissance 05/09/1967, merci.", ["05/09/1967"]),
        ("fr", "Il est né dans une ferme et il est parti en 1985.", []),
        ("fr", "L'association est née en 1998, moi je suis de 1954.", ["1954"]),
        (
            "fr",
            "[Ana Roy], <time.date.abs> <day> 2 </day> <month> mai </month> "
            "<year> 1985 </year> </time.date.abs>",
            ["Ana Roy", "2 mai 1985"],
        ),
        ("en", "My password is tiger 99.", ["tiger 99"]),
        ("fr", "Il est né avec 2 semaines de retard.", []),
        ("en", "I was born in Leeds on May 3rd, 1960, and we moved in 1972.", ["May 3rd, 1960"]),
        (None, "My date of birth? It's the twelfth of July, 1985.", ["the twelfth of July, 1985"]),
        ("fr", "Mon numéro, c'est le 06, 12, 34, 56, 78.", ["06, 12, 34, 56, 78"]),
        ("fr", "Elle est immatriculée AB-123-CD, je crois.", ["AB-123-CD"]),
        ("fr", "Mon code postal c'est le 44300.", ["44300"]),
        (
            "fr",
            "C'est au 12 rue Victor Hugo à <loc.adm.town> Brest </loc.adm.town>, près du port.",
            ["12 rue Victor Hugo à Brest"],
        ),
        ("en", "I'm at 14 Orchard Close, BS7 9AA, near the park.", ["14 Orchard Close, BS7 9AA"]),
        ("fr", "Il y avait 200 personnes dans la rue à <loc.adm.town> Brest </loc.adm.town>.", []),
        ("fr", "C'est le fils à <loc.adm.town> Fatima </loc.adm.town>.", ["Fatima"]),
        ("fr", "J'ai mon fils à <loc.adm.town> Nancy </loc.adm.town>.", []),
        ("fr", "Le Goff, en deux mots.", ["Le Goff"]),
        ("fr", "<pers.coll> les <demonym> Bretons </demonym> </pers.coll> votent", []),
        ("fr", "<pers.coll> les <name.last> Morvan </name.last> </pers.coll> votent", ["les Morvan"]),
        ("fr", "<PER> Lina </PER> vote", ["Lina"]),
    ],
)
def test_personal_data_is_masked_even_where_the_result_lacks_it(language, tagged, expected):
    assert masked(tagged, language=language) == expected


def test_a_date_of_birth_may_answer_a_question_on_the_line_before():
    assert masked("Votre date de naissance ?", "Alors, le 2 décembre 1999.") == ["2 décembre 1999"]


def test_a_spelled_name_is_looked_for_again_but_not_the_words_that_spell_it():
    found = masked("Ça s'écrit D comme Denise, U, R, A, N, D.", "Comme je disais, Durand est parti.")
    assert found == ["D comme Denise, U, R, A, N, D", "Durand"]


def test_other_types_warn_of_the_personal_data_that_they_leave():
    text = "[Lina] est née le 2 mai 1999, son numéro est le 06 12 34 56 78"
    (warning,) = plan(text, types=["pers"]).warnings
    assert "1 time.date.birth (at 2.0 s)" in warning and "1 loc.add.elec" in warning and "1999" not in warning
    assert not plan(text).warnings


def test_a_result_that_was_never_tagged_is_not_taken_for_safe():
    assert "holds no entity" in plan("Lina est venue").warnings[0]


@pytest.mark.parametrize(
    ("language", "tagged", "expected"),
    [
        ("fr", "[Pierre] a fait un mur en pierre", ["Pierre"]),
        ("fr", "[pierre] a lancé une pierre et pierre rit", ["pierre", "pierre"]),
        ("fr", "[Rose Petit] a cueilli la rose du petit jardin", ["Rose Petit"]),
        ("fr", "[Pierre] a confiance en pierre, le fils de pierre", ["Pierre", "pierre", "pierre"]),
        ("fr", "[Pierre] voit une Pierre et le petit pierre", ["Pierre", "Pierre", "pierre"]),
        ("fr", "[rose] c'est la rose du village", ["rose", "rose"]),
        ("fr", "[Blanc] connaît la famille blanc et le vin blanc", ["Blanc", "blanc"]),
        ("fr", "[Dupont] est un dupont", ["Dupont", "dupont"]),
        ("en", "[Will Bill] said he will pay the bill, so ask bill", ["Will Bill", "bill"]),
        (None, "[Rose] est là, il y a rose qui attend", ["Rose", "rose"]),
    ],
)
def test_a_repeat_is_left_only_where_it_is_plainly_a_common_word(language, tagged, expected):
    assert masked(tagged, types=["pers"], language=language) == expected


@pytest.mark.parametrize(
    ("tagged", "keep", "also", "expected"),
    [
        ("[monsieur Émile Zola] et [Lina], puis Zola", ["emile ZOLA"], [], ["Lina"]),
        ("[Jean Dupont] et [Marie Dupont], puis Dupont", ["Jean Dupont"], [], ["Marie Dupont", "Dupont"]),
        ("[Jean-Pierre] et [Jean]", ["Jean"], [], ["Jean-Pierre"]),
        ("[Lina] va à la clinique des lilas", [], ["Clinique des Lilas"], ["Lina", "clinique des lilas"]),
        (
            "[Lina] voit Kermarec et Kermarrec-Roy",
            [],
            ["Yann Kermarec"],
            ["Lina", "Kermarec", "Kermarrec-Roy"],
        ),
        ("[Lina] a un mur en pierre", [], ["pierre"], ["Lina", "pierre"]),
        ("[Jean Dupont] et Dupont", ["Jean Dupont"], ["Dupont"], ["Dupont"]),
    ],
)
def test_the_lists_say_what_is_never_and_always_masked(tagged, keep, also, expected):
    assert masked(tagged, keep=keep, also=also) == expected


def test_a_list_that_may_give_a_name_away_is_warned_of():
    found = plan("[Sophie Martin] et [Léo]", keep=["Martin", "Léo"], also=["léo"])
    assert [mask.text for mask in found.placed] == ["Sophie", "Léo"]
    assert "is in both" in found.warnings[0] and "a part of 'Sophie Martin'" in found.warnings[1]


def test_each_person_keeps_one_number_in_every_recording():
    pseudonyms = Pseudonyms()
    recordings = {
        "[Paul] voit [Marie Dupont] puis [Paul Roy] et Dupond": "1 voit 2 puis 1 et 2",
        "[madame Dupont] et [monsieur Dupont] et [DUPONT Marie]": "2 et 3 et 2",
        "[Marie Curie] dit que Marie connaît [Roy]": "4 dit que 4 connaît 1",
        "[Michel] et [Michèle]": "5 et 6",
        "[Ana Li] et [Wei Li] et [Li]": "7 et 8 et 9",
    }
    for _ in range(2):
        texts = [plan(tagged, pseudonyms=pseudonyms).text for tagged in recordings]
        assert [text.replace("Personne ", "").strip() for text in texts] == list(recordings.values())
        pseudonyms = Pseudonyms(pseudonyms.people)


def test_pseudonyms_are_in_the_recordings_language_and_for_persons_only():
    found = plan("[Novak] is spelled N-O-V-A-K, born in 1960", language="en", pseudonyms=Pseudonyms())
    assert found.text == "Person 1 is spelled Person 1, born in [time.date.birth]\n"


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("Alors, a vu le juge.", []),
        ("Alors thivol a vu le juge.", ["thivol"]),
        ("Alors Tivolle a vu le juge.", ["Tivolle"]),
        ("Alors ti vol a vu le juge.", ["ti vol"]),
        ("Alors Mary a vu le juge.", ["Mary"]),
        ("Alors mon mari a vu un mur en pierre.", []),
        ("Alors Marie Curie a vu le juge.", []),
    ],
)
def test_a_name_is_still_heard_under_any_spelling(heard, expected):
    found = plan("Alors [Marie Thivol] a vu [Pierre]")
    assert [leak.heard for leak in still_heard(found, from_text(heard, "fr"), ["Marie Curie"])] == expected
