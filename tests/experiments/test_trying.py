"""`--dry-run` with no corpus, `--quick`, and resuming the decoding of a quick run."""

import json
from contextlib import chdir

import pytest

import speechner
from speechner.experiments.recipes import RECIPES


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize("size", ["--no-quick", "--quick"])
def test_every_recipe_prints_its_plan_and_its_time_with_no_corpus(cli, tmp_path, name, size):
    *steps, time = cli("recipe", name, "--dry-run", size).stdout.splitlines()
    assert (steps[0], steps[-1]) == ("stage 0 prepare: run (missing)", "stage 7 score: run (missing)")
    assert time.startswith(
        "time to expect: a few minutes" if size == "--quick" else "time to expect: a whole"
    )
    assert not list(tmp_path.iterdir())


def test_only_a_dry_run_does_without_a_licensed_corpus(cli, tmp_path):
    assert "ELRA" in cli("recipe", "etape", "--dry-run").stderr
    assert "ELRA" in cli("recipe", "etape", "--quick", status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def workdir(cli, tone_corpus, tmp_path_factory):
    options = ["--set=quick.train=20", "--set=quick.test=5", "--set=asr.epochs=1", "--jobs=1"]
    with chdir(folder := tmp_path_factory.mktemp("quick")):
        assert "quick run" in cli("recipe", "an4", "--quick", "--corpus", tone_corpus, *options).stdout
    return folder / "exp/an4-quick"


def test_a_quick_run_goes_through_every_stage_on_a_sample(cli, workdir):
    train, test = (speechner.read_manifest(workdir / f"data/{split}.jsonl") for split in ("train", "test"))
    assert (len(train), len(test), len({line.speaker for line in train})) == (20, 5, 20)
    results = json.loads((workdir / "results.json").read_text())
    assert results["quick"] and results["settings"]["asr"]["epochs"] == 1
    assert all((workdir / "models" / row["name"]).is_dir() for row in results["systems"])
    plan = ["recipe", "an4", "--workdir", workdir, "--dry-run"]
    assert ": run" not in cli(*plan).stdout
    assert ": skip" not in cli(*plan, "--no-quick").stdout
    assert "these stages last took" in cli(*plan, "--stage=6").stdout


def test_decoding_resumes_with_the_first_unfinished_system(cli, workdir):
    command = ["recipe", "an4", "--workdir", workdir, "--stage=6", "--stop-stage=6", "--jobs=1"]
    blocked = workdir / "decoded/e2e-direct-3gram.jsonl"
    expected = blocked.read_text()
    blocked.unlink()
    blocked.mkdir()
    assert "is a folder" in cli(*command, status=2).stderr
    blocked.rmdir()
    (workdir / "decoded/asr-3gram.jsonl").write_text("")
    resumed = cli(*command).stderr.splitlines()
    assert [line for line in resumed if "already done" in line] == [
        "(1/7) decoding with asr-greedy: already done",
        "(3/7) decoding with e2e-direct-greedy: already done",
    ]
    assert "(7/7) tagging with 3pass-crf" in resumed and blocked.read_text() == expected
    assert not list(workdir.glob("training/6-*/*"))


def test_a_quick_run_never_replaces_a_full_one(cli, tone_corpus):
    command = ["recipe", "an4", "--corpus", tone_corpus, "--workdir=full", "--stop-stage=0"]
    cli(*command)
    assert "would replace the full run" in cli(*command, "--quick", status=2).stderr


def test_a_wrong_size_of_sample_is_refused(cli):
    assert "quick.train" in cli("recipe", "an4", "--quick", "--set=quick.train=0", status=2).stderr
