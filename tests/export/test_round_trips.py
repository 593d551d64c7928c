"""The formats that come back from Praat, ELAN, brat and Label Studio."""

import json
from dataclasses import replace

import pympi
import pytest
from hypothesis import given, settings
from label_studio_sdk.label_interface import LabelInterface
from praatio import textgrid
from pybrat.parser import BratParser
from results import MAYOR, essence, result, timed
from speech import silence, write_wav
from trees import transcripts

import speechner
from speechner import SpeechnerError
from speechner.annotation.tokens import is_punctuation
from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import Utterance
from speechner.export.files import write_results

FILES = {"textgrid": "a.TextGrid", "elan": "a.eaf", "brat": "a.ann", "labelstudio": "a.json"}
AWKWARD = (
    '<org.ent> Yahoo ! </org.ent> dit " \\<script> & 😀 <prod.art> « <name> Œil </name> » </prod.art> = 3'
)


@pytest.fixture
def lines(tmp_path):
    audio = write_wav(tmp_path / "a.wav", silence(40))
    return [result(audio=audio), result("", "empty", audio, 10), result(AWKWARD, 'u "2"', audio, 20)]


@pytest.mark.parametrize("name", FILES)
def test_trees_times_and_audio_come_back(cli, name, lines, tmp_path):
    speechner.write_manifest(tmp_path / "found.jsonl", lines)
    cli("convert", tmp_path / "found.jsonl", "--format", name, "--output", tmp_path / FILES[name])
    cli("convert", tmp_path / FILES[name], "--output", tmp_path / "back/back.jsonl")
    back = speechner.read_manifest(tmp_path / "back/back.jsonl")
    assert essence(back) == essence(lines)
    assert back[0].text == "La maire d'Orléans, Lina Morvan, a parlé."
    assert {line.audio.resolve() for line in back} == {lines[0].audio}


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60)
@given(transcript=transcripts(vocabulary=("la", "été", "l'", "!", "(", '"')))
def test_any_tree_comes_back(name, transcript, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / FILES[name]
    transcript, duration = timed(transcript)
    line = Utterance("u", transcript, duration=duration)
    write_results([line], path, name)
    ((*_, words, nodes),), ((*_, expected_words, expected_nodes),) = (
        essence(read_labelled(path)),
        essence([line]),
    )
    assert nodes == expected_nodes
    # Punctuation in an interval of its own is given a millisecond.
    for (text, *times), (expected, *expected_times) in zip(words, expected_words, strict=True):
        assert text == expected and (
            is_punctuation(text) or times == pytest.approx(expected_times, abs=0.009)
        )


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_textgrid_corrected_by_another_library(form, encoding, tmp_path):
    path = tmp_path / "a.TextGrid"
    write_results([result()], path)
    grid = textgrid.openTextgrid(path, includeEmptyIntervals=False, reportingMode="error")
    assert [tuple(item) for item in grid.getTier("entities 1").entries] == [
        (1, 2.4, "func.ind"),
        (2.5, 3.4, "pers.ind"),
    ]
    # Drawn by hand, so it misses the word's edges.
    grid.getTier("entities 1").insertEntry((3.96, 4.45, "my verb"))
    grid.addTier(textgrid.PointTier("tones", [(1.0, "H")], 0, grid.maxTimestamp))
    grid.save(path, form, includeBlankSpaces=True)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    (line,) = read_labelled(path)
    assert line.tagged == MAYOR.replace("parlé", "<my_verb> parlé </my_verb> ")


@pytest.mark.parametrize(
    ("tier", "interval", "cause"),
    [
        ("entities 1", (0, 0.3, "x"), "at 0.00 s: it covers no word"),
        ("entities 4", (2, 2.9, "x"), "crosses another"),
    ],
)
def test_a_correction_that_makes_no_tree_is_named(tier, interval, cause, tmp_path):
    write_results([result()], path := tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(path, False)
    if tier not in grid.tierNames:
        grid.addTier(textgrid.IntervalTier(tier, [], 0, grid.maxTimestamp))
    grid.getTier(tier).insertEntry(interval)
    grid.save(path, "long_textgrid", True)
    with pytest.raises(SpeechnerError, match=cause):
        read_labelled(path)
    path.write_text(path.read_text("utf-8")[:900], "utf-8")
    with pytest.raises(SpeechnerError, match="not a whole TextGrid"):
        read_labelled(path)


def test_an_elan_file_corrected_by_another_library(lines, tmp_path):
    write_results(lines[:1], path := tmp_path / "a.eaf")
    document = pympi.Eaf(str(path), suppress_version_warning=True)
    assert document.get_annotation_data_for_tier("entities 1") == [
        (1000, 2400, "func.ind"),
        (2500, 3400, "pers.ind"),
    ]
    assert document.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == "./a.wav"
    document.remove_annotation("entities 1", 3000)
    document.add_annotation("entities 1", 2480, 3420, "pers.coll")
    document.to_file(str(path))
    (line,) = read_labelled(path)
    assert (line.tagged, line.language) == (MAYOR.replace("pers.ind", "pers.coll"), "fr")


def test_brat_files_open_in_another_library_and_a_new_type_goes_around_its_name(lines, tmp_path):
    write_results(lines, tmp_path / "brat", "brat")
    (document,) = BratParser(error="ignore").parse(tmp_path / "brat")
    assert all(document.text[item.start : item.end] == item.mention for item in document.entities)
    assert len(document.entities) == 10 and "loc.adm.town" in (tmp_path / "brat/annotation.conf").read_text()
    with (tmp_path / "brat/a.ann").open("a", encoding="utf-8") as file:
        file.write("T11\tname 35 40\tparlé\nT12\tevent 35 40\tparlé\n#1\tAnnotatorNotes T12\tunsure\n")
    first, *_ = read_labelled(tmp_path / "brat")
    assert first.tagged == MAYOR.replace("parlé", "<event> <name> parlé </name> </event> ")
    assert (first.entities[-1].start, first.entities[-1].end) == (4, 4.4)


def test_brat_overwrites_no_text_of_the_users(tmp_path):
    (tmp_path / "a.txt").write_text("my notes")
    with pytest.raises(SpeechnerError, match="would be overwritten"):
        write_results([result()], tmp_path / "a.ann")


def test_label_studios_own_library_accepts_the_interface_and_the_predictions(tmp_path):
    write_results([result(audio=tmp_path / "a.wav")], tmp_path / "a.json", "labelstudio")
    interface = LabelInterface((tmp_path / "a.interface.xml").read_text("utf-8"))
    interface.validate()
    (prediction,) = json.loads((tmp_path / "a.json").read_text("utf-8"))[0]["predictions"]
    assert interface.validate_prediction(prediction)
    prediction["result"][0]["value"]["labels"] = ["unlisted"]
    assert not interface.validate_prediction(prediction)


def test_label_studio_gives_the_latest_annotation_in_any_order(tmp_path):
    write_results([result()], path := tmp_path / "a.json", "labelstudio")
    assert '<Label value="pers.ind"/>' in (tmp_path / "a.interface.xml").read_text()
    (task,) = json.loads(path.read_text("utf-8"))
    regions = task.pop("predictions")[0]["result"][::-1]
    regions[-1]["value"]["labels"] = ["func.coll"]
    task["annotations"] = [{"result": regions}, {"result": [], "was_cancelled": True}]
    path.write_text(json.dumps([task]))
    assert read_labelled(path)[0].tagged == MAYOR.replace("func.ind", "func.coll")
    path.write_text(
        json.dumps([{"id": 7, "text": "😀 à Brest", "label": [{"start": 4, "end": 9, "labels": ["LOC"]}]}])
    )
    assert [(line.id, line.tagged) for line in read_labelled(path)] == [("7", "😀 à <LOC> Brest </LOC>")]


def test_a_folder_takes_a_file_per_recording_under_safe_names(tmp_path):
    lines = [
        replace(result(), id=name, audio=tmp_path / f"{rank}.wav")
        for rank, name in enumerate(["../a", "B", "b"])
    ]
    write_results(lines, tmp_path / "out", "textgrid")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "B.TextGrid",
        "_a.TextGrid",
        "b#2.TextGrid",
    ]
    assert {line.id for line in read_labelled(tmp_path / "out")} == {"../a", "B", "b"}
    with pytest.raises(SpeechnerError, match="give --output a folder"):
        write_results(lines, tmp_path / "all.TextGrid")


def test_text_without_times_is_refused_by_the_timed_formats(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "à Brest"}')
    assert "no word times" in cli("convert", tmp_path / "a.jsonl", "--format", "elan", status=1).stderr
