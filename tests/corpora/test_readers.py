import json
from pathlib import Path

import pytest

from speechner import SpeechnerError
from speechner.annotation.inline import to_inline
from speechner.corpora.an4 import read_an4
from speechner.corpora.an4_dates import date_components
from speechner.corpora.brat import read_brat
from speechner.corpora.text_inputs import parse_text_input


def timed(line):
    return [(word.text, word.start, word.end) for word in line.words]


@pytest.mark.parametrize(
    ("said", "parts"),
    [
        (
            "may twenty first nineteen sixty",
            {"month": "may", "day": "twenty first", "year": "nineteen sixty"},
        ),
        ("ninth of june sixty four", {"day": "ninth", "month": "june", "year": "sixty four"}),
        ("oh six oh seven six six", {"month": "oh six", "day": "oh seven", "year": "six six"}),
        (
            "f e b one eight one nine six four",
            {"month": "f e b", "day": "one eight", "year": "one nine six four"},
        ),
        ("no idea", {}),
    ],
)
def test_an4_dates(said, parts):
    tokens = said.split()
    assert {node.label: " ".join(tokens[node.first : node.stop]) for node in date_components(tokens)} == parts


def test_the_real_an4_corpus(shared):
    train = read_an4(shared / "data/an4", "train")
    assert (len(train), len(read_an4(shared / "data/an4", "test"))) == (948, 130)
    assert all(len(line.entities[0].children) == 3 for line in train if line.id.startswith("cen8"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat_gives_a_tree_per_line(tmp_path, line_end):
    text = f"Bonjour.{line_end}{line_end}La mairie d'Orléans et Paris-Brest"
    spans = [("loc", "Orléans"), ("org", "mairie d'Orléans"), ("loc", "Brest")]
    notes = [
        f"T{n}\t{label} {text.index(words)} {text.index(words) + len(words)}\t{words}\n"
        for n, (label, words) in enumerate(spans)
    ]
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "a.ann").write_text("".join(notes) + "#1\tAnnotatorNotes T1\tx\n", "utf-8")
    assert [to_inline(line) for line in read_brat(tmp_path / "a.txt")] == [
        "Bonjour.",
        "La <org> mairie d' <loc> Orléans </loc> </org> et Paris- <loc> Brest </loc>",
    ]


def test_brat_offsets_that_miss_their_text_are_refused(tmp_path):
    (tmp_path / "a.txt").write_text("va à Brest", "utf-8")
    (tmp_path / "a.ann").write_text("T1\tloc 3 8\tBrest\n")
    with pytest.raises(SpeechnerError, match=r"a\.ann, line 1: the text has"):
        read_brat(tmp_path / "a.txt")


@pytest.mark.parametrize("path", [None, Path("a.CTM")])
def test_a_ctm_gives_a_line_per_recording_and_channel(path):
    ctm = (
        ";; a comment\nshow 1 1.00 0.80 d'Orléans 0.9\nshow 1 0.50 0.50 mairie\nshow 2 0.00 0.25 oui\n"
        "call A * * <ALT_BEGIN>\ncall A 0.00 1.00 six\ncall A * * <ALT>\n"
        "call A 0.00 1.00 dix\ncall A * * <ALT_END>\n"
    )
    lines = parse_text_input(ctm, path)
    assert [(line.id, line.text) for line in lines] == [
        ("show-1", "mairie d'Orléans"),
        ("show-2", "oui"),
        ("call", "six"),
    ]
    assert (lines[0].words[-1].end, lines[0].words[-1].confidence) == (pytest.approx(1.8), 0.9)


def test_a_faulty_ctm_line_is_named():
    with pytest.raises(SpeechnerError, match=r"a\.ctm, line 2"):
        parse_text_input("a 1 0.0 0.5 oui\na 1 soon 0.5 non", Path("a.ctm"))


@pytest.mark.parametrize("space", [" ", ""], ids=["whisper", "whisperx"])
@pytest.mark.parametrize("nested", [True, False])
def test_whisper_json_with_words(space, nested):
    pieces = [(f"{space}près", 0, 1), (f"{space}d", 1, 2), ("'Orléans", 2, 3)]
    words = [{"word": word, "start": start, "end": end, "probability": 0.5} for word, start, end in pieces]
    content = {"language": "french", **({"segments": [{"words": words}]} if nested else {"words": words})}
    (line,) = parse_text_input(json.dumps(content, indent=1), Path("talk.json"))
    assert (line.id, line.language) == ("talk", "fr")
    assert timed(line) == [("près", 0, 1), ("d'", 1, 2), ("Orléans", 2, 3)]


def test_whisper_segments_share_their_time_among_their_words():
    (line,) = parse_text_input(json.dumps({"segments": [{"start": 2, "end": 4, "text": " oui non"}]}), None)
    assert timed(line) == [("oui", 2, 3), ("non", 3, 4)]


def test_text_that_looks_like_something_else_stays_text():
    lines = parse_text_input("{bruit} <pers.ind> Lina\n\nle 3 4 5 mai", None)
    assert [(line.id, line.text, line.entities) for line in lines] == [
        ("1", "{bruit} <pers.ind> Lina", ()),
        ("2", "le 3 4 5 mai", ()),
    ]
