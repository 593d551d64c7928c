from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Entity
from speechner.scoring.report import score_corpus
from speechner.values.personal_details import with_personal_details

PHONE = MAIL = "loc.add.elec"


def found(text, language=None):
    transcript = with_personal_details(from_text(text, language))
    return [(entity.label, transcript.text_of(entity)) for entity in transcript.entities]


@pytest.mark.parametrize(
    ("label", "sentence"),
    [
        (PHONE, "Mon numéro, c'est le [06, 12, 34, 56, 78]."),
        (PHONE, "[zéro six, euh, douze, trente-quatre, cinquante-six, soixante-dix-huit] voilà"),
        (PHONE, "Le [01-23-45-67-89]. 3 personnes ont appelé."),
        (PHONE, "au [plus trente-trois six douze trente-quatre cinquante-six soixante-dix-huit]"),
        (PHONE, "It's [oh seven seven double oh, nine hundred, one two three]."),
        (PHONE, "Call me on [(415) 555-0132], I think."),
        (MAIL, "Mon mail, c'est [Nadia.Benali, arobase orange.fr]."),
        (MAIL, "c'est [marie tiret du bas durand 75 arobase la poste point net], voilà"),
        (MAIL, "It's [john dot smith at gmail dot com] if you need it."),
        (MAIL, "Sur Insta c'est [lili underscore du 93], et c'est tout."),
        (PHONE, "Alors [06, 45, attendez, 78, 12 et 90], voilà."),
        (MAIL, "C'est [s.meunier.arobase.laposte.net], en minuscules."),
        (MAIL, "Mon e-mail, [thomas.renard à gmail.com]."),
        (MAIL, "Follow [@marie_dupont] for more."),
        ("id.social", "[1 84 12 76 451 089 46]"),
        ("id.social", "My social security number is [078-05-1120]."),
        ("id.iban", "Virez sur [FR76 3000 6000 0112 3456 7890 189] ce soir."),
        ("id.iban", "Pay it to [GB82 WEST 1234 5698 7654 32]."),
        ("id.card", "It is [4111 1111 1111 1111]."),
        ("id.plate", "Une Clio, [AB-123-CD], grise."),
        ("id.plate", "Ma plaque c'est [A B cent vingt-trois C D]."),
        ("id.document", "Votre numéro de passeport ? Oui, c'est le [19AB45678]."),
        ("id.reference", "dossier numéro [458 712 B]"),
        ("id.reference", "The booking reference is [XK42PL]."),
        ("id.number", "Notez bien [84 51 27 96 33 18]."),
        ("id.number", "Le recommandé numéro [1A 204 88] est perdu."),
        ("id.card", "Ma carte se termine par [4421]."),
        ("pers.ind", "[Le Goff], en deux mots."),
        ("pers.ind", "Avec un Y, [Y, I, L, D, I, Z]."),
        ("pers.ind", "It's [S-M-Y-T-H], no E on the end."),
        ("pers.ind", "C'est [T de Thomas, R de Robert, A, N]."),
        ("pers.ind", "Ça s'écrit [N-G-U-Y-E-N]."),
        ("pers.ind", "Alors il y a [D comme Denise, U, R, A, N, D]."),
        ("pers.ind", "[V A deux L E T]"),
        ("pers.ind", "That's [B as in Bravo, E, double L], I said."),
    ],
)
def test_a_detail_is_found_whole(label, sentence):
    expected = sentence[sentence.index("[") + 1 : sentence.index("]")]
    assert found(sentence.replace("[", "").replace("]", "")) == [(label, expected)]


@pytest.mark.parametrize(
    "text",
    [
        "Les amendements 12, 45, 78, 112 et 130 sont rejetés.",
        "Il y a des vitamines A, B, C, D en 1998, 1999, 2000.",
        "Un, deux, trois, quatre, cinq, six, sept, huit.",
        "J'ai une facture de 1500 euros, du 12/03/2021.",
        "Il a gagné 6-4, 3-6, 7-5, 6-2.",
        "Le code postal, c'est 29200.",
        "C'était en 2019, non, 2020, euh, 2021.",
        "Est-ce qu'il y a un S à la fin ?",
        "Je suis chez Orange depuis 2015.",
        "Oh, I see why you are here.",
        "The number of visitors was 12000.",
        "Look at amazon.com for the price.",
        "Some of us flew to the U.S. on Monday.",
    ],
)
def test_lists_dates_and_quantities_are_not_details(text):
    assert found(text) == []


def test_a_spelled_name_reveals_the_name_said_before_it():
    assert found("Le Goff, en deux mots, L E plus loin G O deux F.") == [
        ("pers.ind", "Le Goff"),
        ("pers.ind", "L E plus loin G O deux F"),
    ]


@pytest.mark.parametrize(("rest", "label"), [(".", "pers.ind"), ("y habite .", "loc.adm.town")])
def test_a_town_that_is_said_to_be_a_relative_is_a_person(rest, label):
    tagged = from_inline(f"la voiture à <loc.adm.town> Nancy </loc.adm.town> , ma belle-sœur {rest}")
    assert [entity.label for entity in with_personal_details(tagged).entities] == [label]


def test_a_spelled_town_is_a_town():
    tagged = from_inline("à <loc.adm.town> <name> Auray </name> </loc.adm.town> , A U R A Y")
    assert [entity.label for entity in with_personal_details(tagged).entities] == ["loc.adm.town"] * 2


def test_a_name_keeps_its_words_beside_a_detail():
    tagged = from_inline(
        "<pers.ind> <name.last> Morel </name.last> <name> 06 </name> </pers.ind> 12 34 56 78"
    )
    assert to_inline(with_personal_details(tagged)) == (
        "<pers.ind> <name.last> Morel </name.last> </pers.ind> "
        "<loc.add.elec> <name> 06 12 34 56 78 </name> </loc.add.elec>"
    )


@pytest.mark.parametrize(
    "tagged",
    [
        "le <id.document> FRA , c' est bien ça , 604 218 775 </id.document>",
        "my account is <id.iban> 3108 2264 </id.iban>",
        "<loc.add.elec> titi du 13 arobase hotmail point com </loc.add.elec>",
        "<loc.add.phys> Kettering , N N 15 6 R B </loc.add.phys>",
        "la référence <part> 4471 8899 2210 </part>",
    ],
)
def test_what_the_tagger_knows_better_is_kept(tagged):
    transcript = from_inline(tagged)
    assert with_personal_details(transcript) == transcript


def test_the_tagger_and_the_rules_complete_each_other():
    tagged = from_inline("<id.card> 4658 5901 , bon sang , 2273 </id.card> 8810 0042")
    assert [(entity.label, entity.span) for entity in with_personal_details(tagged).entities] == [
        ("id.card", (0, 9))
    ]


def test_two_telephone_numbers_in_one_entity_are_parted():
    tagged = from_inline("<loc.add.elec> 06 39 98 12 34 ou 01 99 00 21 71 </loc.add.elec>")
    assert [entity.span for entity in with_personal_details(tagged).entities] == [(0, 5), (6, 11)]


def test_a_number_is_cut_where_the_listener_speaks():
    plain = from_text("06 12 oui 34 56 78", "fr")
    words = tuple(replace(word, speaker="B" if word.text == "oui" else "A") for word in plain.words)
    spans = [entity.span for entity in with_personal_details(replace(plain, words=words)).entities]
    assert spans == [(0, 2), (2, 3), (3, 6)]


def test_a_language_without_rules_has_its_written_details():
    assert found("Schreib an uwe@example.de oder +49 30 901820.", "de") == [
        (MAIL, "uwe@example.de"),
        (PHONE, "+49 30 901820"),
    ]


def test_identifiers_are_scored_only_if_a_reference_has_one():
    bare, marked = from_inline("le 458712"), from_inline("le <id.reference> 458712 </id.reference>")
    assert score_corpus({"a": bare}, {"a": marked}).cost == 0
    score = score_corpus({"a": bare, "b": marked}, {"a": marked, "b": marked})
    assert (score.slots, score.cost) == (1, 1)


PIECES = (
    "06 12 2 un A y L , . - @ _ + ( ) arobase at point dot com fr comme double oh euh dossier pseudo Morel"
    " non clé numéro M. dé gmail à seul"
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=14),
    st.sampled_from(["fr", "en", "de"]),
    st.sampled_from(["pers.ind", "id.number", PHONE]),
)
def test_any_words_give_a_tree_over_the_same_words(tokens, language, label):
    plain = from_text(" ".join(tokens), language)
    tagged = plain.with_entities([Entity(label, 0, (len(plain.words) + 1) // 2, (Entity("name", 0, 1),))])
    assert with_personal_details(tagged).words == plain.words
