import csv
import io
import json
from dataclasses import replace
from pathlib import Path

from speechner.annotation.inline import from_inline
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Entity
from speechner.corpora.manifest import Utterance, parse_manifest
from speechner.export.formats import formatted


def result():
    transcript = from_inline(
        "la <org.adm> <kind> mairie </kind> de <loc.adm.town> Brest </loc.adm.town> </org.adm>"
    )
    words = tuple(replace(word, start=3598 + at, end=3598.5 + at) for at, word in enumerate(transcript.words))
    entities = (replace(transcript.entities[0], confidence=0.93),)
    return Utterance(
        "u1", replace(transcript, words=words, entities=entities, language="fr"), Path("a.wav"), duration=3700
    )


def written(name, *results):
    return "".join(formatted(results, name))


def test_the_tree():
    assert written("tree", result()).splitlines() == [
        "u1 (1:01:40.00, fr)",
        "la mairie de Brest",
        "└─ org.adm          mairie de Brest  59:59.00-1:00:01.50   93%",
        "   ├─ kind          mairie           59:59.00-59:59.50",
        "   └─ loc.adm.town  Brest            1:00:01.00-1:00:01.50",
    ]


def test_json_is_a_manifest_line_with_an_absolute_path():
    text = written("json", result())
    (entity,) = json.loads(text)["entities"]
    assert (entity["span"], entity["start"], entity["end"], entity["confidence"]) == (
        [1, 4],
        3599,
        3601.5,
        0.93,
    )
    assert parse_manifest(text, "", Path("/elsewhere")) == [replace(result(), audio=Path("a.wav").absolute())]


def test_csv_has_one_header_and_a_row_per_node():
    rows = list(csv.DictReader(io.StringIO(written("csv", result(), result()))))
    assert [(row["node"], row["parent"], row["label"]) for row in rows] == [
        ("1", "", "org.adm"),
        ("2", "1", "kind"),
        ("3", "1", "loc.adm.town"),
    ] * 2


def test_users_text_stays_text():
    transcript = from_text('=SUM(A1) "<script>" \x1b[31m')
    line = Utterance("@id", transcript.with_entities([Entity("name", 0, len(transcript.words))]))
    (row,) = csv.DictReader(io.StringIO(written("csv", line)))
    assert (row["id"], row["text"]) == ("'@id", "'" + transcript.text)
    assert "\x1b" not in written("tree", line)
    assert from_inline(written("inline", line)) == line.transcript
