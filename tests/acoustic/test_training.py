import errno
import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from speech import noise, write_wav
from tones import OVERRIDES, say, tiny_settings

from speechner import SpeechnerError, write_manifest
from speechner.acoustic.training import train_acoustic
from speechner.annotation.inline import from_inline
from speechner.corpora.an4 import read_an4
from speechner.corpora.manifest import Utterance
from speechner.storage.locks import exclusive

# Dies without warning at the nth save, its checkpoint half written. kenlm and PyAV are out of reach, as on
# a bare PyTorch image.
KILLED_WHILE_SAVING = """
import os, pathlib, signal, sys
sys.modules.update(dict.fromkeys(["kenlm", "pyctcdecode", "av", "pycrfsuite", "transformers"]))
from speechner.cli import main
write, saves = pathlib.Path.write_bytes, []
def dying(path, data):
    saves.extend([path] * ("checkpoint.safetensors" in path.parent.name))
    if len(saves) == int(sys.argv[1]):
        write(path, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    return write(path, data)
pathlib.Path.write_bytes = dying
main(sys.argv[2:])
"""


@pytest.fixture(scope="module")
def clips(tone_corpus):
    return read_an4(tone_corpus, "train")[:15]


def train(clips, folder, dev=None, level="full", init=None, **training):
    settings = tiny_settings(**{"epochs": 1} | training)
    return train_acoustic(clips, dev or clips[:3], settings, folder, level=level, init=init, device="cpu")


def test_a_run_killed_during_its_saves_ends_with_the_weights_of_an_unbroken_one(clips, tmp_path):
    write_manifest(tmp_path / "train.jsonl", clips)

    def run(output, fatal_save):
        command = [
            "train",
            "acoustic",
            tmp_path / "train.jsonl",
            "--output",
            tmp_path / output,
            "--device=cpu",
        ]
        command += [*OVERRIDES, "--set=training.epochs=3", "--set=training.checkpoint_minutes=0"]
        # Muon leaves some parameters to AdamW, so the states of both must come back.
        command += ["--set=training.optimiser=muon"]
        return subprocess.run(
            [sys.executable, "-c", KILLED_WHILE_SAVING, str(fatal_save), *command],
            capture_output=True,
            text=True,
        )

    assert run("unbroken", -1).returncode == 0
    assert [run("broken", 3).returncode, run("broken", 4).returncode] == [-signal.SIGKILL] * 2
    last = run("broken", -1)
    assert last.returncode == 0 and "resuming after" in last.stderr
    unbroken, broken = (tmp_path / name / "acoustic/weights.safetensors" for name in ("unbroken", "broken"))
    assert broken.read_bytes() == unbroken.read_bytes()
    assert not list(tmp_path.rglob("*.partial"))


def test_loader_processes_do_not_change_the_weights(clips, tmp_path):
    alone, helped = (train(clips, tmp_path / str(count), workers=count).network for count in (0, 1))
    torch.testing.assert_close(helped.state_dict(), alone.state_dict(), atol=1e-4, rtol=0)


def test_the_curve_is_recorded_and_the_best_epoch_is_kept(clips, tmp_path, caplog):
    caplog.set_level("INFO", "speechner")
    train(clips, tmp_path, epochs=4, level="words")
    curve = json.loads((tmp_path / "curves.json").read_text())
    assert [row["epoch"] for row in curve] == [1, 2, 3, 4]
    assert curve[-1]["train_loss"] < curve[0]["train_loss"]
    assert f"keeping epoch {min(reversed(curve), key=lambda row: row['dev_error'])['epoch']}" in caplog.text


def test_mixed_precision_and_subwords_train(clips, tmp_path):
    settings = tiny_settings(epochs=1, precision="bfloat16").model_copy(update={"subwords": 30})
    model = train_acoustic(clips, clips[:3], settings, tmp_path)
    assert " one" in model.units.pieces
    assert np.isfinite(model.posteriors([say(["a"])])[0].log_probs).all()


def test_unusable_clips_are_named_before_training(clips, tmp_path, caplog):
    nested = from_inline("<a> " * 6 + "a b" + " </a>" * 6)
    brief = write_wav(tmp_path / "brief.wav", noise(0.15))
    faulty = {
        "too short for its text and tags": Utterance("tags", nested, brief),
        "NaN": Utterance(
            "nan", audio=write_wav(tmp_path / "nan.wav", np.full(8000, np.nan), subtype="FLOAT")
        ),
        "gone.wav": Utterance("missing", audio=tmp_path / "gone.wav"),
        "past the end": replace(clips[0], id="late", offset=0.5, duration=5.0),
        "lasts 60.0 s": Utterance("outlier", audio=write_wav(tmp_path / "long.wav", noise(60))),
    }
    lines = [*clips, *faulty.values()]
    with pytest.raises(SpeechnerError, match=r"5 of 20 train clips \(25.0%\) are left out"):
        train(lines, tmp_path / "stopped")
    for cause, line in faulty.items():
        assert any(
            f"clip {line.id} is left out" in message and cause in message for message in caplog.messages
        )
    caplog.clear()
    train([*clips, faulty["too short for its text and tags"]], tmp_path / "words", level="words")
    assert "left out" not in caplog.text
    train([*clips, faulty["NaN"]], tmp_path / "goes on")
    assert "1 of 16 train clips (6.2%) are left out" in caplog.text


def test_labels_and_characters_that_train_lacks_are_counted(clips, tmp_path, caplog):
    train(clips, tmp_path, dev=[replace(clips[0], transcript=from_inline("<event> zz </event>"))])
    assert "z (2), <event> (1)" in caplog.text


def test_losses_that_stay_non_finite_stop_the_run(clips, tmp_path, monkeypatch):
    real, calls = torch.Tensor.log_softmax, []

    def poisoned(tensor, dim):
        calls.append(tensor.requires_grad)
        return real(tensor, dim) * (torch.nan if tensor.requires_grad and not all(calls) else 1)

    monkeypatch.setattr(torch.Tensor, "log_softmax", poisoned)
    with pytest.raises(
        SpeechnerError, match=r"no longer finite in epoch 2.*last good checkpoint is .*safetensors"
    ):
        train(clips, tmp_path, epochs=3)
    (row,) = json.loads((tmp_path / "curves.json").read_text())
    assert row["train_loss"] > 0
    monkeypatch.undo()
    assert all(
        value.isfinite().all() for value in train(clips, tmp_path, epochs=3).network.state_dict().values()
    )


def test_a_full_disk_leaves_the_last_checkpoint(clips, tmp_path, monkeypatch):
    write = Path.write_bytes

    def filling(path, data):
        if "checkpoint.safetensors" in path.parent.name and (tmp_path / "checkpoint.safetensors").exists():
            write(path, data[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(SpeechnerError, match=r"cannot write .*checkpoint.safetensors: No space left"):
        train(clips, tmp_path, epochs=2)
    monkeypatch.undo()
    resumed, unbroken = (train(clips, folder, epochs=2).network for folder in (tmp_path, tmp_path / "other"))
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)


def test_a_second_run_in_one_folder_is_refused(clips, tmp_path):
    with exclusive(tmp_path), pytest.raises(SpeechnerError, match="another run is using"):
        train(clips, tmp_path)


def test_resuming_with_other_labels_points_to_transfer(clips, tmp_path):
    words = train(clips, tmp_path, level="words")
    with pytest.raises(SpeechnerError, match=r"other labels.*transfer"):
        train(clips, tmp_path, level="types")
    with pytest.raises(SpeechnerError, match=r"other training\.learning_rate"):
        train(clips, tmp_path, level="words", learning_rate=0.5)
    types = train(clips, tmp_path / "types", level="types", init=words, learning_rate=1e-9)
    assert types.units.labels == ("loc.add.phys", "pers.ind")
    torch.testing.assert_close(*(model.network.recurrent[0].ahead.weight_hh_l0 for model in (types, words)))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("precision", ["auto", "float16", "float32"])
def test_a_model_trained_on_a_gpu_gives_the_same_output_on_a_cpu(clips, tmp_path, precision):
    settings = tiny_settings(epochs=8, precision=precision, workers=2)
    train_acoustic(clips, clips[:3], settings, tmp_path)
    model = train_acoustic(clips, clips[:3], settings, tmp_path)
    curve = json.loads((tmp_path / "curves.json").read_text())
    assert model.device.type == "cuda" and curve[-1]["train_loss"] < curve[0]["train_loss"]
    (on_gpu,), (on_cpu,) = (model.to(torch.device(name)).posteriors([say(["a"])]) for name in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu.log_probs, on_cpu.log_probs, atol=0.05)
