import json
import shutil

import pytest

import speechner
from speechner.audio.reading import read_samples


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_shipped_sentences_become_shows_in_held_out_voices(cli, tmp_path):
    sizes = [f"--set=sentences.{split}=8" for split in ("train", "dev", "test")]
    cli("recipe", "synthetic", "--workdir", tmp_path, "--stop-stage", 0, *sizes)
    train, test = (speechner.read_manifest(tmp_path / f"data/{split}.jsonl") for split in ("train", "test"))
    assert len(train) == len(test) == 8 and any(line.entities for line in test)
    assert not {line.speaker for line in train} & {line.speaker for line in test}
    assert all(abs(read_samples(line.audio, line.offset, line.duration)).max() > 0.1 for line in test)
    assert {path.suffix for path in (tmp_path / "shows").rglob("*.*")} == {
        ".wav",
        ".ne",
        ".uem",
        ".trs",
        ".stm",
    }
    parts = {
        row["part"]: row for row in json.loads((tmp_path / "data/statistics.json").read_text())["corpus"]
    }
    assert parts["test"]["share_matched"] == 100 and parts["test"]["share_of_entities_not_in_train"] > 50


def test_a_missing_espeak_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (
        "espeak-ng is not on the PATH"
        in cli("recipe", "synthetic", "--workdir", tmp_path, "--stop-stage", 0, status=1).stderr
    )


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_whisper_serves_as_another_recogniser_of_the_pipelines(cli, tmp_path):
    options = [f"sentences.{split}={count}" for split, count in {"train": 12, "dev": 2, "test": 3}.items()]
    options += ["training.epochs=1", "network.width=8", "tune=false", "beam.width=1", 'lms=["3gram"]']
    options += [
        'taggers=["3pass-crf"]',
        "treebanks.rhapsodie=",
        "treebanks.sequoia-ne=",
        "recognisers.whisper=tiny",
    ]
    run = cli(
        "recipe", "synthetic", "--workdir", tmp_path, "--jobs=2", *(f"--set={item}" for item in options)
    )
    assert "direct: epoch 1/1" in run.stderr
    rows = {row["name"]: row for row in json.loads((tmp_path / "results.json").read_text())["systems"]}
    assert rows["pipeline-3pass-crf@whisper"]["wer"] == rows["asr@whisper"]["wer"]
    heard = speechner.read_manifest(tmp_path / "decoded/asr@whisper.jsonl")
    test = speechner.read_manifest(tmp_path / "data/test.jsonl")
    assert [line.id for line in heard] == [line.id for line in test]
    assert rows["asr@whisper"]["wer"] == pytest.approx(speechner.score(test, heard).wer, abs=0.01)
    assert speechner.load(tmp_path / "models/pipeline-3pass-crf@whisper").recogniser.source.endswith("tiny")
    assert all(
        line.offset <= word.start <= line.offset + line.duration for line in heard for word in line.words
    )
