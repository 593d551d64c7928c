"""Writes that meet another writer, a killed one, or a full disk."""

import os
import subprocess
import sys

import pytest
from results import result
from speech import write_wav

import speechner
from speechner.storage.atomic import atomic_file, atomic_folder, write_text
from speechner.storage.workdirs import check_workdir

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX locks and limits")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_two_writers_of_one_file_both_succeed(tmp_path):
    with atomic_file(tmp_path / "out") as slow:
        slow.write_text("slow")
        write_text(tmp_path / "out", "quick")
    assert (tmp_path / "out").read_text() == "slow" and names_in(tmp_path) == ["out"]


@posix_only
def test_what_a_killed_writer_left_is_removed(tmp_path):
    (tmp_path / ".out.0.partial").mkdir()
    (tmp_path / ".out.0.partial/new").write_text("half")
    write_text(tmp_path / "out", "whole")
    assert names_in(tmp_path) == ["out"]


def test_the_longest_name_can_be_written(tmp_path):
    write_text(path := tmp_path / ("é" * 127), "oui")
    assert path.read_text() == "oui"


@posix_only
def test_only_a_writable_handle_is_flushed(tmp_path, monkeypatch):
    import fcntl

    modes = []
    monkeypatch.setattr(
        os, "fsync", lambda handle: modes.append(fcntl.fcntl(handle, fcntl.F_GETFL) & os.O_ACCMODE)
    )
    write_text(tmp_path / "out", "oui")
    assert modes == [os.O_RDWR]


def test_a_folder_can_keep_its_other_files(tmp_path):
    (tmp_path / "mine.svg").touch()
    with atomic_folder(tmp_path, keep_others=True) as staging:
        (staging / "plot.svg").touch()
    assert names_in(tmp_path) == ["mine.svg", "plot.svg"]


@posix_only
@pytest.mark.parametrize("name", ["o.wav", "o.mp3"])
def test_no_room_is_named_as_the_cause_whatever_the_codec_says(tmp_path, name):
    import resource

    import numpy as np

    audio = write_wav(tmp_path / "a.wav", np.random.default_rng(0).uniform(-0.5, 0.5, 8 * 16_000))
    speechner.write_manifest(tmp_path / "a.jsonl", [result(audio=audio)])
    (tmp_path / name).write_text("earlier")
    run = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "speechner",
            "redact",
            audio,
            "--result",
            tmp_path / "a.jsonl",
            "--output",
            tmp_path / name,
        ],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert run.stderr.splitlines()[-1] == f"error: cannot write {tmp_path / name}: File too large"
    assert (tmp_path / name).read_text() == "earlier" and len(names_in(tmp_path)) == 3


def test_a_workdir_may_lie_in_the_corpus_but_not_write_over_it(tmp_path):
    check_workdir(tmp_path / "exp", ["data/train.jsonl"], is_new=True, corpus=tmp_path)
    with pytest.raises(speechner.SpeechnerError, match="over the corpus"):
        check_workdir(tmp_path, ["data/train.jsonl"], is_new=False, corpus=tmp_path / "data")
