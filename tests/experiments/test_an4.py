"""Every stage of the speech recipe, on a corpus of tones."""

import json
import shutil
import tarfile

import numpy as np
import pytest
from speech import noise, silence, tone, write_wav
from tones import OVERRIDES, say

import speechner
from speechner.storage.locks import exclusive

ROWS = [
    "asr-greedy",
    "asr-4gram",
    *(
        f"e2e-{chain}-{search}"
        for chain in ("direct", "curriculum")
        for search in ("greedy", "3gram", "4gram")
    ),
    "pipeline-3pass-crf",
]
QUICK = [
    *OVERRIDES,
    "--set=training.epochs=10",
    "--set=asr.epochs=20",
    "--set=direct.epochs=18",
    "--set=beam.width=4",
    "--set=dev_share=0.15",
    "--set=pretrained.encoder.name=",
    "--device=cpu",
    "--jobs=1",
]


@pytest.fixture(scope="module")
def workdir(cli, tone_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exp") / "an4"
    run = cli("recipe", "an4", "--corpus", tone_corpus, "--workdir", folder, "--stage", 3, *QUICK)
    assert "stage 1 ASR: run (missing, so it is built first)" in run.stderr
    assert run.stdout == (folder / "results.md").read_text()
    return folder


@pytest.fixture(scope="module")
def results(workdir):
    return json.loads((workdir / "results.json").read_text())


@pytest.fixture
def copy(workdir):
    """Beside the original, so that relative audio paths still hold."""
    yield shutil.copytree(workdir, workdir.with_name("copy"))
    shutil.rmtree(workdir.with_name("copy"))


def plan(cli, folder, *options):
    lines = cli("recipe", "an4", "--workdir", folder, "--dry-run", *options).stdout.splitlines()
    return [int(line.split()[1]) for line in lines if ": run" in line]


def test_every_system_learns_the_corpus(results):
    assert [row["name"] for row in results["systems"]] == ROWS
    for row in results["systems"]:
        assert row["wer"] <= 15, row["name"]
        assert row["name"].startswith("asr") or row["ser"] <= 15, row["name"]
    assert {item["question"] for item in results["comparisons"]} == {
        "The curriculum beats direct transfer",
        "The LM helps",
        "The pipeline beats end-to-end",
    }
    assert {"settings", "seed", "versions", "hardware"} <= results.keys()


def test_dev_is_made_of_held_out_speakers(workdir):
    train, dev = (
        {line.speaker for line in speechner.read_manifest(workdir / f"data/{name}.jsonl")}
        for name in ("train", "dev")
    )
    assert dev and not train & dev


@pytest.mark.parametrize("name", ["e2e-curriculum-4gram", "pipeline-3pass-crf"])
def test_a_moved_model_gives_the_score_of_the_table(cli, workdir, results, tmp_path, name):
    model, test = shutil.copytree(workdir / "models" / name, tmp_path / "moved"), workdir / "data/test.jsonl"
    cli("decode", test, "--model", model, "--output", tmp_path / "found.jsonl", "--jobs", 2)
    score = json.loads(cli("score", test, tmp_path / "found.jsonl", "--json").stdout)
    row = next(row for row in results["systems"] if row["name"] == name)
    assert (score["ser"], score["wer"], score["slots"]) == (row["ser"], row["wer"], row["slots"])


def test_decode_prints_a_tree_with_times(cli, workdir, tmp_path):
    clip = write_wav(tmp_path / "zip code.WAV", say(["one", "two"]))
    lines = cli("decode", clip, "--model", workdir / "models/e2e-curriculum-4gram").stdout.splitlines()
    assert lines[:2] == ["zip code (0:00.96, en)", "one two"]
    assert (
        lines[2].startswith("└─ loc.add.phys")
        and lines[3].startswith("   └─ zip-code")
        and "-0:00." in lines[3]
    )


def test_times_count_from_the_start_of_the_file(workdir, tmp_path):
    system, clip = speechner.load(workdir / "models/pipeline-3pass-crf"), say(["a", "c", "b"])
    (alone,) = system.decode(clip, 16000).entities
    path = write_wav(tmp_path / "late.wav", np.concatenate([silence(3), clip]))
    (late,) = system.decode(path, offset=3).entities
    assert (late.label, late.text) == (alone.label, alone.text) == ("pers.ind", "a c b")
    assert (late.start, late.end) == pytest.approx((alone.start + 3, alone.end + 3), abs=0.05)
    assert system.tag("A, C B.").tagged == "<pers.ind> <name.last> A, C B </name.last> </pers.ind> ."


@pytest.mark.parametrize(
    "samples", [silence(0), noise(0.03), silence(10), noise(10), tone(10), silence(30)], ids=len
)
def test_no_speech_gives_an_empty_result(workdir, samples):
    assert speechner.load(workdir / "models/e2e-curriculum-4gram").decode(samples, 16000).words == ()


def test_a_finished_workdir_is_current_and_remembers_its_corpus(cli, workdir):
    assert plan(cli, workdir) == []
    assert plan(cli, workdir, "--stage", 6) == [6, 7]


def test_a_changed_setting_outdates_its_stage_and_those_after(cli, workdir):
    assert plan(cli, workdir, "--set", "crf.l2=1") == [5, 6, 7]
    assert plan(cli, workdir, "--set", "types.epochs=2") == [2, 3, 6, 7]
    assert plan(cli, workdir, "--set", "types.epochs=2", "--stage", 4, "--stop-stage", 4) == [4]


def test_a_changed_or_lost_file_outdates_the_stages_that_read_it(cli, copy):
    (copy / "lm/full-3gram.arpa").unlink()
    assert plan(cli, copy) == [4, 6, 7]
    assert "stage 6: decode" not in cli("recipe", "an4", "--workdir", copy).stderr
    train = copy / "data/train.jsonl"
    train.write_text("".join(train.read_text().splitlines(keepends=True)[1:]))
    assert plan(cli, copy) == [1, 2, 3, 4, 5, 6, 7]


def test_a_second_run_in_the_workdir_is_refused(cli, workdir):
    with exclusive(workdir):
        assert "another run is using" in cli("recipe", "an4", "--workdir", workdir, status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "asr.epoch=3"], "asr.epoch: no such setting"),
        (["--set", "asr.epochs=many"], "asr.epochs: Input should be a valid integer"),
        (["--set", "epochs"], "KEY=VALUE"),
        (["--set", "preset=huge"], "no preset 'huge'"),
        (["--stage", 9], "stages go from 0 to 7"),
    ],
)
def test_a_wrong_call_is_refused(cli, tmp_path, options, message):
    assert message in cli("recipe", "an4", "--workdir", tmp_path, *options, status=2).stderr


def test_without_a_corpus_the_source_archive_is_fetched(cli, tone_corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    with tarfile.open(tmp_path / "an4.tar.gz", "w:gz") as archive:
        archive.add(tone_corpus, "an4-0123abc")
    source = f"--set=source={(tmp_path / 'an4.tar.gz').as_uri()}"
    cli("recipe", "an4", "--workdir", tmp_path / "exp", "--stop-stage", 0, source)
    test = speechner.read_manifest(tmp_path / "exp/data/test.jsonl")
    assert len(test) == 12 and all(line.audio.is_file() for line in test)


def test_the_steps_run_alone_on_a_users_manifests(cli, workdir, tmp_path):
    train, dev, test = (workdir / f"data/{name}.jsonl" for name in ("train", "dev", "test"))
    cli("lm", train, "--level", "types", "--order", 3, "--output", tmp_path / "types.arpa")
    options = [
        "--dev",
        dev,
        "--init",
        workdir / "models/asr-greedy",
        "--lm",
        tmp_path / "types.arpa",
        "--jobs=1",
    ]
    options += [*OVERRIDES, "--set=training.epochs=10", "--output", tmp_path / "types"]
    assert "it lacks <name.last>" in cli("train", "acoustic", train, *options, status=1).stderr
    cli("train", "acoustic", train, "--level", "types", *options)
    cli(
        "train",
        "tagger",
        train,
        "--recogniser",
        workdir / "models/asr-4gram",
        "--output",
        tmp_path / "pipeline",
    )
    for name in ("types", "pipeline"):
        found = list(speechner.load(tmp_path / name).decode_all(speechner.read_manifest(test)))
        assert speechner.score(test, found, level="types").ser <= 25
