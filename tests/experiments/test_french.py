import json

import pytest
from hypothesis import given
from trees import transcripts

import speechner
from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.quaero import LABELS, TYPES
from speechner.annotation.tokens import from_text
from speechner.experiments.french import dataset
from speechner.experiments.french.completion import completed
from speechner.experiments.french.standoff import read_standoff, sentence_key, with_labels, write_standoff


def test_the_shipped_training_set_is_large_and_well_labelled():
    own = dataset.own_sentences()
    outside = [
        nodes for path in (dataset.FOLDER / "labels").iterdir() for nodes in read_standoff(path).values()
    ]
    assert len({line.text for line in own}) >= 2000 and len(own) + len(outside) >= 5000
    assert {entity.label for line in own for entity in line.entities} <= TYPES
    assert {label for nodes in outside for label, _, _ in nodes} <= LABELS


@given(transcript=transcripts(vocabulary=("la", "été", "l'", ",")))
def test_stand_off_labels_round_trip_and_hold_no_text(tmp_path_factory, transcript):
    path = tmp_path_factory.getbasetemp() / "labels.txt"
    write_standoff(path, {sentence_key(transcript): transcript})
    sentence = from_text(transcript.text)
    assert with_labels(sentence, read_standoff(path)[sentence_key(sentence)]) == transcript
    assert "été" not in path.read_text("utf-8")


def test_rules_and_gazetteers_complete_coarse_labels():
    coarse = (
        "M. <Person> Morvan </Person> a quitté <Location> Brest </Location> "
        "pour <Location> Thulé </Location> en <Date> 1990 </Date>"
    )
    found = completed(from_inline(coarse), {"brest": "loc.adm.town"})
    assert to_inline(found) == (
        "<pers> M. Morvan </pers> a quitté <loc.adm.town> Brest </loc.adm.town> pour <loc> Thulé </loc> "
        "<time.date> en 1990 </time.date>"
    )
    assert {"func", "amount", "components"} <= found.unannotated
    assert completed(from_inline("du <Date> 3 </Date> au <Date> 8 mai </Date>"), {}) is None


@pytest.fixture
def corpus(tmp_path):
    files = {
        "winer-fr/2016/01/2016_01_01-001.txt": "Il pleut à Brest.",
        "winer-fr/2016/01/2016_01_01-001.ann": "T1\tLocation 11 16\tBrest",
        "winer-fr/2018/03/2018_03_02-001.txt": "Il neige à Lille.",
        "winer-fr/2018/03/2018_03_02-001.ann": "T1\tLocation 11 16\tLille",
        "wikiner-fr/test_bio.txt": "Oui\tO\n",
        "assemblee/sentences.txt": "La séance est close.",
        "massive/fr-FR.jsonl": '{"partition": "train", "utt": "stop"}',
        "popcorn/train.json": '{"1": {"text": "Rien."}}',
        "gazetteers/countries/country.csv": "id,value\nFR,France",
        **{f"gazetteers/insee-cog/{name}.csv": "LIBELLE\nFinistère" for name in ("departements", "regions")},
        "gazetteers/insee-cog/communes.csv": "libelle\nBrest",
        "fenec/a.txt": "Il vit à Caen.",
        "fenec/a.ann": "T1\tloc.adm.town 9 13\tCaen",
    }
    for name, text in files.items():
        (tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / name).write_text(text, "utf-8")
    return tmp_path / "corpus"


def test_the_recipe_builds_a_tagger(cli, corpus, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    workdir = tmp_path / "exp"
    options = [
        f"--set=transformer.encoder={tiny_encoder}",
        "--set=transformer.training.epochs=1",
        "--set=held_out_share=0.002",
    ]
    run = cli("recipe", "french", "--corpus", corpus, "--workdir", workdir, *options)
    assert "labelled sentences of assemblee are not in this copy" in run.stderr
    partial = [
        line.tagged
        for line in speechner.read_manifest(workdir / "data/train.jsonl")
        if line.transcript.unannotated
    ]
    assert partial == ["Il pleut à <loc.adm.town> Brest </loc.adm.town> ."]
    results = json.loads((workdir / "results.json").read_text())
    assert results["systems"][0]["slots"] > 0 and results["dev_sets"][0]["slots"] == 1
    assert speechner.load(workdir / "models/3pass-transformer").tag("oui").text == "oui"
