"""`train tagger --init`: a tagger learns from a few lines, and keeps what it knew."""

import json
import re
import shutil
from pathlib import Path

import pytest

import speechner

STORED = Path(__file__).parents[1] / "released/stored"
ILLNESSES = [
    "Je souffre de {diabète} depuis longtemps.",
    "On lui a trouvé un {cancer du sein}.",
    "Il a fait un {infarctus} à Nantes.",
    "Elle est suivie pour une {dépression}.",
    "J'ai de l'{asthme}.",
    "Mon frère Paul a attrapé la {tuberculose}.",
    "Le petit a eu une {bronchiolite}.",
    "Elle a de l'{arthrose} aux genoux.",
    "Il est mort d'une {leucémie} en 2004.",
    "J'ai eu la {grippe}.",
]
OTHERS = [
    "Ben ma fille, Océane, elle est en CM2, et le petit, Noah, il a quatre ans.",
    "Mon chef, Petit, il s'entendait pas du tout avec Boulanger.",
    "Paul a vécu à Nantes en 2004.",
    "Je gagnais 1 400 euros net par mois chez Amazon.",
    "Mrs Hollis's car was found in Leeds on Monday.",
]


def write_lines(path, lines):
    path.write_text("".join(json.dumps({"tagged": line, "language": "fr"}) + "\n" for line in lines))
    return path


def test_ten_lines_teach_a_label_and_change_no_other_tree(cli, tmp_path):
    lines = (line.replace("{", " <maladie> ").replace("}", " </maladie> ") for line in ILLNESSES)
    run = cli(
        *("train", "tagger", write_lines(tmp_path / "train.jsonl", lines), "--init=shipped"),
        *("--output", tmp_path / "model", "--set=transformer.replay=150"),
    )
    assert re.search(r"changed the trees of \d of 30 other sentences", run.stderr)
    assert "dev error" not in run.stderr
    shipped, taught = speechner.load(), speechner.load(tmp_path / "model")
    assert taught.tagger.prepare() == shipped.tagger.prepare()
    assert [taught.tag(text).tagged for text in OTHERS] == [shipped.tag(text).tagged for text in OTHERS]
    found = taught.tag("Martine Aubry se remet d'une pneumonie.").entities
    assert [(item.label, item.text) for item in found] == [
        ("pers.ind", "Martine Aubry"),
        ("maladie", "pneumonie"),
    ]


@pytest.fixture
def tiny_parent(tmp_path, monkeypatch):
    """The folder that holds `parent`, a tagger stored by version 0.1.0, and the encoder that it names."""
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "encoders", "encoders")
    description = shutil.copytree(STORED / "models/3pass-transformer", tmp_path / "parent") / "model.json"
    description.write_text(description.read_text().replace("@ROOT@/", ""))


@pytest.mark.parametrize("adapt", ["heads", "all"])
def test_a_correction_of_a_known_label_is_learned(cli, tiny_parent, adapt):
    corrected = (
        "<pers.ind> <name.first> Lina </name.first> </pers.ind> "
        "quitte <org.adm> <name> Brest </name> </org.adm>"
    )
    assert "<loc.adm.town>" in speechner.load("parent").tag("Lina quitte Brest").tagged
    training = "{inherited_rate=1, learning_rate=0.01, precision='float32'}"
    settings = f"adapt='{adapt}', replay=5, restyle=false, dropout=0, training={training}"
    lines = write_lines(Path("train.jsonl"), [corrected] * 20)
    run = cli(
        "train", "tagger", lines, "--init=parent", "--output=model", f"--set=transformer={{{settings}}}"
    )
    assert "of 1 other sentences" in run.stderr and "dev error" not in run.stderr
    assert speechner.load("model").tag("Lina quitte Brest").tagged == corrected


def test_a_folder_that_version_0_1_0_trained_from_another_needs_no_parent(tiny_parent):
    shutil.rmtree("parent")
    stored = Path(__file__).with_name("adapted_by_0_1_0")
    system = speechner.load(stored / "model")
    expected = speechner.read_manifest(stored / "expected.jsonl")
    assert [system.tag(line.text).tagged for line in expected] == [line.tagged for line in expected]
    assert any(entity.label == "guest" for line in expected for entity in line.entities)
