"""What changes with a GPU, as far as a machine with none can show it."""

import json
import logging
from functools import partial

import pytest
import torch
from safetensors import safe_open

from speechner.errors import UsageError
from speechner.experiments import side_by_side
from speechner.experiments.experiment import Experiment
from speechner.training import gpu_faults
from speechner.training.device import choose_device, needs_loss_scaling
from speechner.training.loop import CHECKPOINT, fit
from speechner.training.settings import LoopSettings


@pytest.mark.parametrize(
    ("layer", "device", "precision", "expected"),
    [
        (torch.nn.LSTM, "cuda", torch.bfloat16, True),
        (torch.nn.GRU, "cuda", torch.bfloat16, True),
        (torch.nn.LSTM, "cuda", torch.float32, False),
        (torch.nn.LSTM, "cpu", torch.bfloat16, False),
        (torch.nn.Linear, "cuda", torch.bfloat16, False),
        (torch.nn.Linear, "cpu", torch.float16, True),
    ],
)
def test_the_loss_is_scaled_wherever_gradients_are_in_float16(layer, device, precision, expected):
    assert needs_loss_scaling(torch.nn.Sequential(layer(2, 2)), torch.device(device), precision) == expected


class SteepTask:
    """Its gradient of 100 overflows float16 until the loss is scaled by no more than 512."""

    def __init__(self):
        self.network = torch.nn.Linear(1, 1)

    def identity(self):
        return {}

    def plan(self, random):
        return [[0]]

    def load(self, batches, epoch):
        return [torch.ones(1, 1) for _ in batches]

    def loss(self, batch):
        return 100 * self.network(batch).float().sum()

    def evaluate(self):
        return {"dev_error": 0.0}


def test_a_step_that_overflows_is_taken_again_at_a_lower_scale(tmp_path):
    first, second = fit(
        SteepTask(), LoopSettings(epochs=2, precision="float16"), tmp_path, torch.device("cpu")
    )
    assert first["skipped_steps"] == 0 and second["train_loss"] < first["train_loss"]
    assert 0 <= first["waiting_share"] <= 1


def test_a_gradient_that_no_scale_mends_skips_its_step_and_keeps_the_scale(tmp_path):
    task = SteepTask()
    task.plan = lambda random: [[0], [1]]
    task.load = lambda batches, epoch: [torch.tensor([[0.0]]), torch.tensor([[1.0]])]
    # The square root of zero is finite, and its gradient is not.
    task.loss = lambda batch: 1e-3 * (task.network(batch).float().square() * batch).sqrt().sum()
    (row,) = fit(task, LoopSettings(epochs=1, precision="float16"), tmp_path, torch.device("cpu"))
    with safe_open(tmp_path / CHECKPOINT, "pt") as file:
        assert (row["skipped_steps"], json.loads(file.metadata()["run"])["scaler"]["scale"]) == (1, 2**16)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """One with an NVIDIA card that PyTorch does not see."""
    (card := tmp_path / "pci/0000").mkdir(parents=True)
    (card / "vendor").write_text("0x10de\n")
    (card / "class").write_text("0x030200\n")
    monkeypatch.setattr(gpu_faults, "_PCI_DEVICES", card.parent)
    monkeypatch.setattr(gpu_faults, "_DRIVER_FILE", tmp_path / "driver")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return tmp_path


@pytest.mark.parametrize(
    ("cuda", "driver", "advice"),
    [
        (None, "580.95.05", "built for the CPU alone"),
        ("13.0", None, "driver is not loaded"),
        ("13.0", "550.54.15", "driver 580 or later, not 550"),
        ("12.6", "550.54.15", "--gpus all"),
    ],
)
def test_an_unusable_gpu_is_named_once_with_its_cause(machine, monkeypatch, logged, cuda, driver, advice):
    monkeypatch.setattr(torch.version, "cuda", cuda)
    if driver:
        (machine / "driver").write_text(
            f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {driver}  Tue Mar 5"
        )
    assert choose_device().type == choose_device().type == "cpu"
    (warning,) = logged()
    assert advice in warning
    with pytest.raises(UsageError, match=advice):
        choose_device("cuda")


def test_a_card_too_old_for_the_wheel_gives_way_to_the_cpu(machine, monkeypatch, logged):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: (7, 0))
    assert choose_device().type == "cpu" and "is 7.0, and this PyTorch needs 7.5" in logged()[0]
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index: (8, 9))
    assert gpu_faults.gpu_fault() is None


def test_a_hidden_or_absent_gpu_is_no_fault(machine, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert gpu_faults.gpu_fault() is None
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    (machine / "pci/0000/vendor").write_text("0x8086\n")
    assert gpu_faults.gpu_fault() is None


def test_with_a_gpu_the_jobs_that_need_only_cores_get_processes_of_their_own(tmp_path, monkeypatch, logged):
    monkeypatch.setattr(side_by_side, "choose_device", lambda name: torch.device("cuda"))
    job = partial(logging.getLogger("speechner.job").info, "trained")
    experiment = Experiment("hipe", tmp_path, None, [], jobs=2)
    side_by_side.run_side_by_side({"network": job, "crf": job}, experiment, cpu_only=["crf"])
    # Only another process puts the job's name before what it logs.
    assert sorted(logged(logging.INFO)) == ["crf: trained", "trained", "training network"]
