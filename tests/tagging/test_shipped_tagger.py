"""The tagger that ships in the package. The first run fetches its encoder."""

import csv
import io
import json
import unicodedata
from pathlib import Path

import pytest

import speechner
from speechner.annotation.quaero import COMPONENTS, IDENTIFIERS, LABELS, TYPES, family
from speechner.annotation.tokens import from_text
from speechner.storage.model_folder import read_description
from speechner.tagging.catalogue import SHIPPED_TAGGER

SENTENCE = "la maire de Lille, Martine Aubry, a parlé mardi"
FILLER = "il ne se passe vraiment rien de bien neuf et nous attendons encore ."


@pytest.fixture(scope="module")
def system():
    return speechner.load()


def slots(result):
    return [(node.label, node.span) for entity in result.entities for node in entity.walk()]


def roots(result):
    return [(entity.label, entity.text) for entity in result.entities]


def test_it_is_small_and_covers_every_family():
    assert sum(path.stat().st_size for path in SHIPPED_TAGGER.iterdir()) <= 25_000_000
    labels = set(read_description(SHIPPED_TAGGER)["labels"])
    assert {family(label) for label in labels & TYPES} == {family(label) for label in TYPES}
    assert labels - TYPES == COMPONENTS | IDENTIFIERS


def test_the_manual_explains_every_label():
    page = (Path(__file__).parents[2] / "docs/labels.md").read_text("utf-8")
    assert not [label for label in LABELS if f"`{label}`" not in page]


def test_it_finds_nested_trees_with_their_components(cli):
    assert cli("tag", "--format", "inline", stdin=SENTENCE + "\n").stdout == (
        "la <func.ind> <kind> maire </kind> de <loc.adm.town> <name> Lille </name> </loc.adm.town> "
        "</func.ind> , <pers.ind> <name.first> Martine </name.first> <name.last> Aubry </name.last> "
        "</pers.ind> , a parlé <time.date.rel> <week> mardi </week> </time.date.rel>\n"
    )


@pytest.mark.parametrize(
    "typed",
    [
        SENTENCE.upper(),
        SENTENCE.lower(),
        SENTENCE.replace("Lille", "Lil\u00adle").replace("Aubry", "Au\u200bbry"),
    ],
    ids=["capitals", "lower case", "invisible characters"],
)
def test_the_way_text_is_typed_changes_no_entity(system, typed):
    result = system.tag(typed)
    assert slots(result) == slots(system.tag(SENTENCE))
    assert result.text == typed


def test_it_reads_numbers_spelled_out(system):
    assert roots(system.tag("il est né le vingt et un mai deux mille douze à orléans")) == [
        ("time.date.abs", "vingt et un mai deux mille douze"),
        ("loc.adm.town", "orléans"),
    ]


@pytest.mark.parametrize(
    "text", ["En 2004, il est parti.", "Il est parti en 2004.", "Son dernier film (2004) a plu."]
)
def test_a_year_is_told_from_the_punctuation_beside_it(system, text):
    assert ("year", "2004") in [
        (node.label, node.text) for root in system.tag(text).entities for node in root.walk()
    ]


def test_a_name_at_the_end_of_5000_words_is_found_once(system):
    result = system.tag(" ".join([FILLER] * 360) + " Voici Martine Aubry")
    assert len(result.words) > 5000
    assert roots(result) == [("pers.ind", "Martine Aubry")]


def test_a_name_across_the_edge_of_a_window_is_found_once(system):
    for count in range(0, 14, 2):
        text = " ".join([*[FILLER] * 6, "oui " * count, "Voici Marie-Noëlle Kerbrat .", *[FILLER] * 4])
        assert roots(system.tag(text)) == [("pers.ind", "Marie-Noëlle Kerbrat")]


def test_files_as_users_save_them_give_one_result_per_line(cli, tmp_path):
    text = "J'habite près d'Orléans.\n\nRien à dire"
    saved = {
        "clean.txt": text.encode(),
        "windows.txt": text.replace("\n", "\r\n").encode("utf-16"),
        "latin.txt": text.encode("latin-1"),
        "mac.txt": unicodedata.normalize("NFD", text).encode("utf-8-sig"),
    }
    for name, data in saved.items():
        (tmp_path / name).write_bytes(data)
    run = cli(
        "tag", tmp_path / "gone.txt", *(tmp_path / name for name in saved), "--format", "json", status=1
    )
    results = [json.loads(line) for line in run.stdout.splitlines()]
    assert "gone.txt: No such file" in run.stderr
    assert [result.pop("id") for result in results][:3] == ["clean:1", "clean:2", "windows:1"]
    assert [result["tagged"] for result in results] == [results[0]["tagged"], "Rien à dire"] * 4
    assert [(item["text"], item["span"], "start" in item) for item in results[0]["entities"]] == [
        ("Orléans", [4, 5], False)
    ]


def test_the_times_of_a_ctm_reach_the_entities(cli):
    ctm = "".join(f"show 1 {at}.00 0.50 {word}\n" for at, word in enumerate(SENTENCE.split()))
    rows = list(csv.DictReader(io.StringIO(cli("tag", "--format", "csv", stdin=ctm).stdout)))
    (person,) = (row for row in rows if row["label"] == "pers.ind")
    assert (person["id"], person["start"], person["end"]) == ("show", "4.000", "5.500")


def test_another_language_gets_a_notice(cli):
    assert "trained for en, fr only" in cli("tag", "--language", "de", stdin="Hallo Berlin").stderr
    assert "trained for" not in cli("tag", "--language", "en", stdin="Hello London").stderr


def test_it_reads_english_and_ends_a_name_before_its_possessive(system):
    text = "The mayor of Leeds met Susan Hollis's lawyer in May 2019."
    result = system.tag(text)
    assert result.text == text
    assert roots(result) == [
        ("func.ind", "mayor of Leeds"),
        ("pers.ind", "Susan Hollis"),
        ("func.ind", "lawyer"),
        ("time.date.abs", "in May 2019"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mon numéro, c'est le 06, 12, 34, 56, 78.", [("loc.add.elec", "06, 12, 34, 56, 78")]),
        ("C'est le fils à Fatima.", [("pers.ind", "Fatima")]),
        ("Benali, ça s'écrit B, E, N, A, L, I.", [("pers.ind", "Benali"), ("pers.ind", "B, E, N, A, L, I")]),
    ],
)
def test_it_reads_the_details_of_a_call_without_rules(system, text, expected):
    (found,) = system.tagger.tag([from_text(text)])
    assert [(root.label, found.text_of(root)) for root in found.entities] == expected
