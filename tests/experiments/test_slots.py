"""The `atis`, `massive` and `media` recipes, on invented files."""

import json

import numpy as np
import pytest
import soundfile
from tones import OVERRIDES, say

import speechner
from speechner.corpora.media import read_media

QUICK = [
    "--set=window={embedding=8, hidden=16, training={epochs=12, batch_words=32, learning_rate=0.03}}",
    "--set=window.training.precision=float32",
    "--set=boosting.iterations=20",
    "--jobs=1",
]


def results(workdir):
    return json.loads((workdir / "results.json").read_text())


def test_atis_reads_classes_averages_runs_and_trains_only_what_is_new(cli, tmp_path):
    flight = "from <NOTABLE> O\n{} B-city B-from\nat <NOTABLE> O\nDIGITDIGIT <NOTABLE> B-time\n\n"
    (tmp_path / "atis").mkdir()
    (tmp_path / "atis/atis.train.tsv").write_text(
        (flight.format("boston") + "from <NOTABLE> O\nhome <NOTABLE> O\n\n") * 20
    )
    (tmp_path / "atis/ATIS.TEST.TSV").write_text(flight.format("tacoma") * 2)
    command = ["recipe", "atis", "--corpus", tmp_path / "atis", "--workdir", tmp_path / "exp", *QUICK]
    cli(*command, '--set=taggers=["boosting", "jordan", "ejordan"]', "--set=runs=1")
    run = cli(*command, "--set=runs=2")
    assert "training jordan run 2" in run.stderr and "run 1" not in run.stderr
    assert "| 100.00 (0.00) | 0.00 (0.00) |" in run.stdout
    found = results(tmp_path / "exp")
    assert [(row["f1"], row["accuracy_o"], len(row["runs"])) for row in found["systems"]] == [
        (100, 100, 2)
    ] * 3
    # Three tags and the start are embedded, in place of one-hot vectors.
    assert found["systems"][2]["parameters"] - found["systems"][1]["parameters"] == 4 * 8 + 8 * 16 - 4 * 16
    assert [(item["before"], item["verdict"]) for item in found["comparisons"]] == [("jordan", "undecided")]
    first, second = (
        (tmp_path / f"exp/runs/jordan/{run}/pass1/weights.safetensors").read_bytes() for run in "12"
    )
    assert first != second
    tagged = speechner.load(tmp_path / "exp/models/ejordan").tag("from Boston at 12").tagged
    assert tagged == "from <from> Boston </from> at <time> 12 </time>"


def test_massive_in_its_own_layout(cli, tmp_path):
    (tmp_path / "1.1/data").mkdir(parents=True)
    records = [
        {"id": f"{split}{rank}", "partition": split, "annot_utt": "la météo d'[date : aujourd'hui]"}
        for split in ("train", "dev", "test")
        for rank in range(20)
    ]
    path = tmp_path / "1.1/data/fr-FR.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    command = ["recipe", "massive", "--corpus", tmp_path / "1.1", "--workdir", tmp_path / "exp", *QUICK]
    cli(*command, '--set=taggers=["elman"]', "--set=runs=1")
    assert results(tmp_path / "exp")["systems"][0]["f1"] == 100
    path.write_text(json.dumps(records[0] | {"annot_utt": "[date hier]"}))
    assert "line 1: a bracket is not" in cli(*command, status=1).stderr


@pytest.mark.parametrize(("name", "advice"), [("atis", "no open licence"), ("media", "ELRA")])
def test_a_licensed_corpus_is_asked_for(cli, name, advice, tmp_path):
    error = cli("recipe", name, "--workdir", tmp_path, status=2).stderr
    assert advice in error and "--corpus" in error


def media_turn(name, start, end, chunks):
    concepts = "".join(
        f'<sem concept="{concept}" specif="-x" mode="+">'
        f'<transcription><Sync time="0"/>{words}</transcription></sem>'
        for concept, words in chunks
    )
    return (
        f'<turn id="{name}c" speaker="compère" startTime="0" endTime="1">'
        "<transcription>allô</transcription></turn>"
        f'<turn id="{name}" speaker="spk" startTime="{start}" endTime="{end}" audioFilename="d/7.r.wav">'
        '<semAnnotation withContext="true"><sem concept="other"><transcription>non</transcription></sem>'
        f'</semAnnotation><semAnnotation withContext="false">{concepts}</semAnnotation></turn>'
    )


def write_media(path, dialogues):
    body = "".join(
        f'<dialogue id="{name}" nameSpk="é{name}">{turns}</dialogue>' for name, turns in dialogues.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<?xml version="1.0" encoding="ISO-8859-1"?>\n<corpus>{body}</corpus>', "latin-1")


def test_media_keeps_the_callers_concepts_out_of_context(tmp_path):
    chunks = [("null", "euh [b]"), ("ville", "à Brest"), ("ville", "pré(fet) l'île")]
    write_media(tmp_path / "DATA/MEDIA_LOT1.XML", {"7": media_turn("7_1", 8.0, 10.5, chunks)})
    ((line, dialogue, channel),) = read_media(tmp_path, "train")
    assert line.tagged == "euh <ville> à Brest </ville> <ville> pré l'île </ville>"
    assert (line.offset, line.duration, line.speaker, dialogue, channel) == (8, 2.5, "é7", "7", 2)
    write_media(tmp_path / "DATA/MEDIA_LOT1.XML", {"7": media_turn("7_1", 8.0, "x", chunks)})
    with pytest.raises(speechner.SpeechnerError, match="turn 7_1: the end must be a time"):
        read_media(tmp_path, "train")


def test_media_adds_the_speech_stages_on_the_callers_channel(cli, tmp_path):
    corpus, random = tmp_path / "media", np.random.default_rng(0)
    (corpus / "BLOCK 1").mkdir(parents=True)
    for name, count in {"lot1": 40, "testHC_a_blanc": 4, "testHC": 4}.items():
        turns, clips = "", []
        for rank in range(count):
            letter, start = random.choice(["a", "b"]), sum(map(len, clips)) / 16000
            clips.append(say(["go", letter]))
            turns += media_turn(
                f"{name}{rank}", start, start + len(clips[-1]) / 16000, [("null", "go"), ("ville", letter)]
            )
        caller = np.concatenate(clips)
        soundfile.write(corpus / f"BLOCK 1/{name}.wav", np.stack([caller[::-1], caller], axis=1), 16000)
        write_media(corpus / f"DATA/media_{name}.xml", {name: turns})
    command = ["recipe", "media", "--corpus", corpus, "--workdir", tmp_path / "exp", *QUICK, *OVERRIDES]
    options = [
        'taggers=["bi-ejordan"]',
        "runs=1",
        'lms=["3gram"]',
        "tune=false",
        "training.epochs=2",
        "asr.epochs=25",
    ]
    cli(*command, *(f"--set={item}" for item in options))
    found = results(tmp_path / "exp")
    speech = {row["name"]: row for row in found["speech"]}
    assert found["systems"][0]["f1"] == 100 and "e2e-curriculum-3gram" in speech
    assert (speech["pipeline-bi-ejordan"]["cer"], speech["pipeline-bi-ejordan"]["wer"]) == (0, 0)
    assert "ASR" not in cli(*command, "--set=speech=false", "--dry-run").stdout
