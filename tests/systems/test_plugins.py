"""A recogniser and an annotator, each added in one file, and the Python calls around them."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from speech import silence, write_wav

import speechner
from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.inline import from_inline
from speechner.languages.table import language_of
from speechner.recognisers.catalogue import BACKENDS
from speechner.systems.folders import save_pipeline

PLUGINS = Path(__file__).with_name("plugins")
SAID = "toy:il habite à Marseille depuis longtemps"


@pytest.fixture
def system():
    before = list(BACKENDS)
    runpy.run_path(PLUGINS / "toy_recogniser.py")
    yield speechner.load(asr=SAID, annotators=[runpy.run_path(PLUGINS / "toy_annotator.py")["Capitals"]()])
    BACKENDS[:] = before


@pytest.fixture
def clip(tmp_path):
    return write_wav(tmp_path / "a.wav", silence(3))


def test_no_step_drops_what_an_earlier_one_added(system, clip, tmp_path):
    result = system.decode(clip)
    speechner.write_manifest(tmp_path / "found.jsonl", [result])
    for line in (result, *speechner.read_manifest(tmp_path / "found.jsonl")):
        town = line.entities[0]
        assert (town.label, town.start, town.speaker, town.value) == ("loc.adm.town", 1.5, "A", "MARSEILLE")
        assert line.recogniser == "toy"


def test_a_new_recogniser_serves_the_command_and_a_pipeline_folder(cli, system, clip, tmp_path):
    save_pipeline(tmp_path / "model", system.recogniser, system.tagger)
    for choice in (["--asr", SAID], ["--model", tmp_path / "model"]):
        found = json.loads(cli("decode", clip, *choice, "--format", "json").stdout)
        assert (found["recogniser"], found["entities"][0]["text"]) == ("toy", "Marseille")
    assert "takes no option 'nbest'" in cli("decode", clip, "--asr", SAID, "--nbest", 2, status=2).stderr


def test_a_ctm_is_a_recogniser(clip, tmp_path):
    (tmp_path / "words.ctm").write_text("a 1 0.5 0.2 à\na 1 0.7 0.6 Marseille\nb 1 0 1 Lille\n", "utf-8")
    result = speechner.load(asr=str(tmp_path / "words.ctm")).decode(clip)
    assert (result.text, result.words[1].start) == ("à Marseille", 0.7)


def test_many_paths_or_strings_are_taken_as_they_are(system, clip):
    assert [line.id for line in system.decode_all([clip, str(clip)])] == ["a", "a#2"]
    assert [(line.id, line.text) for line in system.tag_all(["à Paris", "oui"])] == [
        ("1", "à Paris"),
        ("2", "oui"),
    ]


@pytest.mark.parametrize(
    ("call", "argument", "advice"),
    [("tag", ["à Paris"], "tag_all"), ("tag_all", "à Paris", "to tag"), ("decode_all", "a.wav", "to decode")],
)
def test_one_for_many_and_many_for_one_say_which_call_to_use(system, call, argument, advice):
    with pytest.raises(speechner.SpeechnerError, match=advice):
        list(getattr(system, call)(argument))


def test_an_unknown_kind_of_model_is_refused(tmp_path):
    (tmp_path / "model.json").write_text('{"format_version": 1, "kind": "oracle"}')
    with pytest.raises(speechner.SpeechnerError, match="kind 'oracle'"):
        speechner.load(tmp_path)


def test_an_n_best_list_comes_back_from_a_file_as_hypotheses(system, tmp_path):
    trees = [from_inline("à <loc> Brest </loc>"), from_inline("abreste")]
    nbest = [Hypothesis(tree, -rank, 0.5) for rank, tree in enumerate(trees)]
    speechner.write_manifest(tmp_path / "a.jsonl", [replace(system.tag("oui"), id="a").with_nbest(nbest)])
    assert list(speechner.read_manifest(tmp_path / "a.jsonl")[0].nbest) == nbest


@pytest.mark.parametrize("name", ["fr", "FR", "fr-CA", "fr_BE", "French", " français ", "fra", None])
def test_every_name_of_french_gives_french(name):
    assert language_of(name).code == "fr"


def test_the_api_is_listed_and_a_result_prints_briefly(system):
    assert {"load", "score", "read_manifest"} <= set(dir(speechner))
    assert len(repr(system.tag("il habite à Marseille. " * 50))) < 200
