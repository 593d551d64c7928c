"""What users stored with version 0.1.0 opens whole. See README.md."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from released.inputs import CLIPS, ROOT, TEXTS, essentials, write_clip, write_inputs

from speechner.corpora.manifest import read_manifest

STORED = Path(__file__).with_name("stored")
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The stored files, byte for byte as the release would have written them in a new folder."""
    root = shutil.copytree(STORED, tmp_path_factory.mktemp("released").resolve(), dirs_exist_ok=True)
    write_inputs(root)
    changes = {ROOT.encode(): json.dumps(str(root))[1:-1].encode()}

    def moved(data):
        for old, new in changes.items():
            data = data.replace(old, new)
        return data

    for digest, text in json.loads((STORED / "fingerprints.json").read_text()).items():
        changes[digest.encode()] = hashlib.sha256(moved(text.encode())).hexdigest()[:16].encode()
    for path in STORED.rglob("*"):
        if path.is_file():
            (root / path.relative_to(STORED)).write_bytes(moved(path.read_bytes()))
    return root


@pytest.fixture(autouse=True)
def _in_root(root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.setenv("SPEECHNER_CACHE", str(root / "cache"))


def parsed(text):
    return [essentials(json.loads(line)) for line in text.splitlines()]


def results(cli, command, model):
    return parsed(cli(*command, f"--model={model}", stdin="\n".join(TEXTS)).stdout)


@pytest.mark.parametrize("model", EXPECTED["decode"]["results"])
def test_a_model_gives_the_same_words_times_and_trees(cli, model, monkeypatch):
    # A frozen encoder computes in bfloat16 on processors that have it. The release's had none.
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: False)
    assert results(cli, EXPECTED["decode"]["command"], model) == EXPECTED["decode"]["results"][model]


@pytest.mark.parametrize("model", EXPECTED["tag"]["results"])
def test_a_tagger_gives_the_same_trees(cli, model):
    assert results(cli, EXPECTED["tag"]["command"], model) == EXPECTED["tag"]["results"][model]


@pytest.mark.parametrize("name", EXPECTED["checkpoints"])
def test_an_interrupted_training_resumes(cli, name):
    stored = EXPECTED["checkpoints"][name]
    assert f"resuming after {stored['epochs']} epochs and 2 steps" in cli(*stored["command"]).stderr
    found = results(cli, stored["use"], f"interrupted/{name}")
    # The last epochs run on this processor, whose rounding may move a time by a frame.
    assert [item["tagged"] for item in found] == [item["tagged"] for item in stored["results"]]


def test_a_workdir_is_current_and_decodes_again_with_no_stage_trained(cli, root):
    command = ["recipe", "custom", "--workdir=workdir", "--device=cpu", "--jobs=1"]
    plan = cli(*command, "--dry-run").stdout.splitlines()
    assert len(plan) == 8 and all(line.endswith("skip (current)") for line in plan), plan

    def scores():
        rows = json.loads((root / "workdir/results.json").read_text())["systems"]
        return {row["name"]: [row.get(key) for key in ("ser", "wer", "f1")] for row in rows}

    def trained():
        folders = (root / "workdir" / name for name in ("acoustic", "lm", "taggers"))
        return {path: path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*")}

    before = scores(), trained()
    models = shutil.copytree(root / "workdir/models", root / "aside")
    try:
        cli(*command, "--stage=6")
    finally:
        shutil.rmtree(root / "workdir/models")
        models.rename(root / "workdir/models")
    assert (scores(), trained()) == before


def test_a_journal_is_honoured(cli, root):
    # Decoded again, these silent files would give no word. Their sizes and times are the originals'.
    for name, text in CLIPS.items():
        write_clip(root / f"clips/{name}.wav", text, volume=0)
    write_clip(root / "clips/late.wav", CLIPS["plain"])
    try:
        assert "3 of the 4 inputs are done" in cli(*EXPECTED["batch"]).stderr
    finally:
        write_inputs(root)
    earlier = parsed((STORED / "batch/results.jsonl").read_text())
    assert parsed((root / "batch/results.jsonl").read_text()) == [*earlier, earlier[-1]]


def test_a_result_is_read_with_its_words_times_and_trees():
    path = STORED / "batch/results.jsonl"
    assert [essentials(line.to_dict()) for line in read_manifest(path)] == parsed(path.read_text())
