import json

import pytest

from speechner.errors import UsageError
from speechner.lm import presets
from speechner.lm.model import NgramModel

pytest.importorskip("kenlm")

TAGGED = "Le 21, à <loc.adm.town> <name> Brest </name> </loc.adm.town>."


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text(f"{TAGGED}\r\n\r\n<s> Il <unk> dort </s>\r\n…", encoding="utf-16")
    (tmp_path / "train.jsonl").write_text(json.dumps({"text": "<s> 2 cats <unk> </s>", "language": "en"}))


def test_text_and_manifests_are_put_in_spoken_form(cli):
    printed = cli("lm", "text.txt", "train.jsonl", "--output", "lm.arpa").stdout
    assert printed.startswith("sentences: 3\nwords: 10\ntags: 4\n1-grams: 16\n")
    model = NgramModel("lm.arpa")
    assert model.order == 4
    assert [word for word in ("vingt", "two", "brest", "Brest", "s", "unk") if word in model] == [
        "vingt",
        "two",
        "brest",
    ]


@pytest.mark.parametrize(
    ("level", "labels"), [("words", []), ("types", ["loc.adm.town"]), ("full", ["loc.adm.town", "name"])]
)
def test_the_level_chooses_the_tags(cli, level, labels):
    cli("lm", "text.txt", "--output", "lm.arpa", "--level", level, "--preset", "3gram")
    model = NgramModel("lm.arpa")
    model.check_tags(labels)
    assert model.order == 3


def test_dev_perplexity_and_oov_rate(cli):
    arguments = ["--order", 2, "--dev", "train.jsonl", "--language", "en"]
    printed = cli("lm", "text.txt", "--output", "lm.arpa", *arguments).stdout
    assert "dev perplexity: " in printed
    assert "dev OOV rate: 100.00 %" in printed
    assert "twenty" in NgramModel("lm.arpa")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("text.txt --order 7", 2, "from 2 to 6"),
        ("text.txt --order 0", 2, "from 2 to 6"),
        ("text.txt --order 3 --preset 3gram", 2, "not both"),
        ("text.txt --output text.txt", 2, "also an input"),
        ("text.txt missing.txt", 1, "missing.txt: No such file"),
        ("text.txt unclosed.txt", 1, "unclosed.txt, line 2: <name> is never closed"),
        ("empty.txt", 1, "no text"),
        ("text.txt --dev empty.txt", 1, "empty.txt holds no text"),
    ],
)
def test_a_fault_leaves_the_earlier_model(cli, tmp_path, arguments, status, message):
    for name, text in {"empty.txt": "", "unclosed.txt": "oui\n<name> Brest", "lm.arpa": "earlier"}.items():
        (tmp_path / name).write_text(text)
    assert message in cli("lm", "--output", "lm.arpa", *arguments.split(), status=status).stderr
    assert (tmp_path / "lm.arpa").read_text() == "earlier"


def test_unknown_presets_and_keys_are_refused(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="3gram, 4gram"):
        presets.load_preset("9gram")
    monkeypatch.setattr(presets, "bundled", lambda name: tmp_path)
    (tmp_path / "mine.toml").write_text("order = 3\nprune = 1")
    with pytest.raises(UsageError, match="prune"):
        presets.load_preset("mine")
