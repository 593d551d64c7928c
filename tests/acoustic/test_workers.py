"""Training under torchrun, with two gloo workers on the CPU."""

import json

import pytest
import torch
from safetensors.torch import load_file
from tones import OVERRIDES
from torchrun import torchrun

from speechner import write_manifest
from speechner.corpora.an4 import read_an4

STEADY = [*OVERRIDES, "--set=network.dropout=0", "--device=cpu"]
# The second worker dies without warning once the leader has saved a checkpoint.
KILLED = """
import os, pathlib, signal, sys
from speechner.acoustic.batches import AugmentedBatches
from speechner.cli import main
load = AugmentedBatches.__getitem__
def dying(self, step):
    if os.environ["RANK"] == "1" and (self.epoch, step) == (1, 2):
        os.kill(os.getpid(), signal.SIGKILL)
    return load(self, step)
AugmentedBatches.__getitem__ = dying
main(sys.argv[1:])
"""
# Exit handlers run from last to first, so this one sees what speechner's has left.
WATCHED = """
import atexit, os, pathlib, sys, weakref
import torch.distributed as distributed
from speechner.cli import main
used = []
def watched(collective):
    def call(*arguments, group=None):
        used.append(weakref.ref(group or distributed.group.WORLD))
        return collective(*arguments, group=group)
    return call
distributed.all_reduce = watched(distributed.all_reduce)
distributed.all_gather_object = watched(distributed.all_gather_object)
@atexit.register
def report():
    states = {"alive" if group() else "ended" for group in used}
    pathlib.Path(__file__).with_suffix("." + os.environ["RANK"]).write_text(" ".join(sorted(states)))
main(sys.argv[1:])
"""


@pytest.fixture
def command(tone_corpus, tmp_path):
    def for_clips(count, output, *options):
        write_manifest(tmp_path / "train.jsonl", read_an4(tone_corpus, "train")[:count])
        files = [tmp_path / "train.jsonl", "--dev", tmp_path / "train.jsonl", "--output", tmp_path / output]
        return ["train", "acoustic", *files, *STEADY, *options]

    return for_clips


@pytest.mark.parametrize("clips", [5, 1], ids=["uneven shares", "a worker with no clip"])
def test_two_workers_make_the_update_of_one(cli, command, tmp_path, clips):
    one_step = ["--set=training.epochs=1", "--set=training.batch_seconds=60"]
    cli(*command(clips, "one", *one_step))
    run = torchrun("-m", "speechner", *command(clips, "two", *one_step))
    assert run.stderr.count("epoch 1/1") == 1
    assert "FutureWarning" not in run.stderr
    one, two = (load_file(tmp_path / f"{name}.training/checkpoint.safetensors") for name in ("one", "two"))
    # After one step Adam's first moment is the gradient. The weights show only its sign.
    compared = [name for name in one if name.endswith(("exp_avg", "running_mean", "running_var"))]
    assert max(one[name].abs().max() for name in compared if name.endswith("exp_avg")) > 1e-3
    for name in compared:
        torch.testing.assert_close(two[name], one[name], atol=1e-5, rtol=1e-3)
    (alone,), (shared,) = (
        json.loads((tmp_path / f"{name}.training/curves.json").read_text()) for name in ("one", "two")
    )
    assert shared["train_loss"] == pytest.approx(alone["train_loss"], rel=1e-4)
    assert shared["dev_loss"] == pytest.approx(alone["dev_loss"], rel=1e-2)


def test_a_run_that_loses_a_worker_resumes_exactly(command, tmp_path):
    options = ["--set=training.epochs=2", "--set=training.checkpoint_minutes=0"]
    (tmp_path / "killed.py").write_text(KILLED)
    torchrun("-m", "speechner", *command(24, "unbroken", *options))
    assert torchrun(tmp_path / "killed.py", *command(24, "broken", *options), check=False).returncode
    assert "resuming after 1 epochs" in torchrun("-m", "speechner", *command(24, "broken", *options)).stderr
    unbroken, broken = (
        load_file(tmp_path / name / "acoustic/weights.safetensors") for name in ("unbroken", "broken")
    )
    torch.testing.assert_close(broken, unbroken, atol=0, rtol=0)


def test_workers_end_their_process_groups_before_python_exits(command, tmp_path):
    """The thread of a group that is still alive aborts a finished run, now and then."""
    (tmp_path / "watched.py").write_text(WATCHED)
    torchrun(tmp_path / "watched.py", *command(2, "model", "--set=training.epochs=1"))
    assert [(tmp_path / f"watched.{rank}").read_text() for rank in (0, 1)] == ["ended", "ended"]
