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
