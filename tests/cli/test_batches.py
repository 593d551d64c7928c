"""Decoding a folder: resuming, failures and shards. The model is tiny and untrained."""

import json
import signal
import subprocess
import sys

import pytest
import torch
from speech import write_wav
from tones import say, tiny_settings

from speechner.acoustic.model import AcousticModel
from speechner.decoding.units import Units
from speechner.recognisers.ctc import CtcRecogniser
from speechner.systems import batch

COUNT = 400
# Runs a command that is killed once its journal holds three results.
KILLED_AFTER_THREE = """
import os, signal, sys
from speechner.cli import main
from speechner.systems.batch import Journal
add = Journal.add
def add_then_die(journal, key, result):
    add(journal, key, result)
    if journal.path.read_bytes().count(b"\\n") == 3:
        os.kill(os.getpid(), signal.SIGKILL)
Journal.add = add_then_die
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("archive"), tiny_settings()
    torch.manual_seed(0)
    model = AcousticModel(Units((" ", "a", "b"), ("x",)), settings.features, settings.network)
    CtcRecogniser(model).save(folder / "model")
    for rank in range(COUNT):
        (folder / f"audio/{rank % 3}").mkdir(parents=True, exist_ok=True)
        write_wav(folder / f"audio/{rank % 3}/{rank}.wav", say(["a", "bc"[rank % 2]]))
    return ["decode", folder / "audio", "--model", folder / "model", "--jobs=1"]


def found_in(text):
    return [(item["id"], item["tagged"]) for item in map(json.loads, text.splitlines())]


@pytest.fixture(scope="module")
def unbroken(cli, command):
    return found_in(cli(*command, "--format=json").stdout)


def test_a_killed_batch_resumes_with_no_result_lost_or_repeated(cli, command, unbroken, tmp_path):
    output, journal = tmp_path / "all.jsonl", tmp_path / "all.jsonl.progress/journal"
    run = subprocess.run([sys.executable, "-c", KILLED_AFTER_THREE, *command, "--output", output])
    assert run.returncode == -signal.SIGKILL
    done = journal.read_bytes().count(b"\n")
    assert 0 < done < COUNT and not output.exists()
    with journal.open("ab") as file:
        file.write(b'0123 {"id": "cut sh')
    assert f"resuming: {done} of the {COUNT} inputs are done" in cli(*command, "--output", output).stderr
    assert found_in(output.read_text()) == unbroken and len(unbroken) == COUNT
    assert [path.name for path in tmp_path.iterdir()] == ["all.jsonl"]


def test_failures_are_listed_and_alone_tried_again(cli, command, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_REPORT_SECONDS", 0)
    good, bad = write_wav(tmp_path / "good.wav", say(["a"])), tmp_path / "bad.wav"
    bad.write_text("no sound")
    run = ["decode", bad, good, *command[2:], "--output", tmp_path / "out.csv"]
    assert "1 of 2 done, about 0:" in cli(*run, status=1).stderr
    assert (tmp_path / "out.csv.failures.txt").read_text().startswith(f"{bad}: not an audio")
    assert "resuming" not in cli(*run, "--channel=1", status=1).stderr
    write_wav(bad, say(["b"]))
    assert "resuming: 1 of the 2" in cli(*run).stderr
    assert not list(tmp_path.glob("out.csv.*"))


def test_shards_cover_the_inputs_once(cli, command, unbroken, tmp_path):
    for rank in (1, 2, 3):
        cli(*command, f"--shard={rank}/3", "--output", tmp_path / f"{rank}.jsonl")
    assert sorted(found_in(cli("convert", *tmp_path.iterdir()).stdout)) == sorted(unbroken)
    assert "from 1 to N" in cli(*command, "--shard=0/3", status=2).stderr
    cli(*command, "--shard=1/200", "--format=srt", "--output", tmp_path / "subtitles")
    assert len(list((tmp_path / "subtitles").iterdir())) == 2


def test_an_n_best_list_starts_with_the_result(cli, command):
    clip = command[1] / "0/0.wav"
    found = json.loads(cli("decode", clip, *command[2:], "--nbest=3", "--hint=Abba", "--format=json").stdout)
    first, second, third = found["nbest"]
    assert first["tagged"] == found["tagged"] != second["tagged"] and "repairs" not in found
    assert first["score"] >= second["score"] >= third["score"]
    assert "--search tree" in cli("decode", clip, *command[2:], "--search=pyctcdecode", status=2).stderr
