import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from trees import transcripts

import speechner
from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.tokens import from_text
from speechner.experiments.end_to_end.texts import letters_of, plain_sentences
from speechner.experiments.end_to_end.variants import Names

TOWN = "<loc.adm.town> <name> {} </name> </loc.adm.town>"


def test_a_swapped_name_keeps_its_tree_whatever_its_length():
    names = Names([from_inline(TOWN.format("Le Mans"))], towns=["La Roche-sur-Yon"])
    sentence = f"la <org> <kind> mairie </kind> de {TOWN} </org> ferme"
    original, random = from_inline(sentence.format("Brest")), np.random.default_rng(0)
    copies = {to_inline(names.swapped(original, random)) for _ in range(50)}
    assert copies == {sentence.format(town) for town in ("Brest", "Le Mans", "La Roche-sur-Yon")}


@settings(max_examples=30)
@given(transcripts(vocabulary=("Le", "Mans", "de")), transcripts(vocabulary=("Brest", "Caen")))
def test_swapping_names_changes_no_label_and_no_depth(transcript, source):
    swapped = Names([source], ["Pau"]).swapped(transcript, np.random.default_rng(0))
    before, after = ([(node.label, depth) for node, depth in each.nodes()] for each in (transcript, swapped))
    assert after == before


def test_plain_text_leaves_out_repeats_and_held_out_sentences_however_they_are_written(tmp_path):
    (tmp_path / "sentences.txt").write_text("C’est l’heure.\nIl pleut.\nil pleut !\n...\n", encoding="utf-8")
    barred = {letters_of(from_text("c'est l'heure"))}
    chosen = plain_sentences({"assemblee": tmp_path}, {"assemblee": 9}, barred)
    assert [sentence.text for sentence in chosen.values()] == ["Il pleut."]


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_the_recipe_builds_every_row_and_a_model_that_loads(cli, tmp_path):
    pytest.importorskip("kenlm")
    (tmp_path / "corpus").mkdir()
    options = [
        "data.labelled_sentences=40",
        "data.held_out_share=0.05",
        "encoder.embeddings=",
        "network.width=8",
    ]
    options += [f"data.hours.{split}=0.0001" for split in ("train", "dev", "test")]
    options += ["training.epochs=1", "tune=false", "lm_min_count=2", "beam.width=1"]
    workdir = tmp_path / "exp"
    places = ["--corpus", tmp_path / "corpus", "--workdir", workdir, "--jobs=1"]
    cli("recipe", "end-to-end", *places, *(f"--set={item}" for item in options))
    results = json.loads((workdir / "results.json").read_text())
    rows = {row["name"] for row in results["systems"]}
    assert {
        f"e2e-{chain}-{lm}" for chain in ("direct", "curriculum") for lm in ("greedy", "3gram", "4gram")
    } < rows
    assert {"The pipeline beats end-to-end", "The sound helps"} < {
        row["question"] for row in results["comparisons"]
    }
    train, test = (speechner.read_manifest(workdir / f"data/{split}.jsonl") for split in ("train", "test"))
    assert {line.speaker for line in train} & {line.speaker for line in test} == {None}
    shipped = speechner.load(workdir / "models/e2e-curriculum-4gram").recogniser
    assert (shipped.beam.lm_path.name, shipped.rules) == ("lm.gz", True)
