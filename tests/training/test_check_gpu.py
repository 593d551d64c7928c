import json
import subprocess
import sys

import pytest
import torch

from speechner.experiments.gpu_check import checks

# As on a bare PyTorch image, with the few libraries that the manual lists.
BARE = """
import sys
absent = "kenlm pyctcdecode av pycrfsuite transformers ctranslate2 onnxruntime sentencepiece matplotlib scipy"
sys.modules.update(dict.fromkeys((absent + " rich ftfy num2words huggingface_hub").split()))
from speechner.cli import main
main(sys.argv[1:])
"""
SHORT = [
    "--steps=1",
    "--set=network.width=16",
    "--set=training.batch_seconds=8",
    "--set=training.precision=float32",
]


def test_the_cpu_passes_every_check_with_few_libraries():
    run = subprocess.run(
        [sys.executable, "-c", BARE, "check-gpu", "--device=cpu", "--json", *SHORT],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    figures = {check["name"]: check["figures"] for check in json.loads(run.stdout)["checks"]}
    assert list(figures) == ["gradients in float32", "learning in float32", "speed", "feeding"]
    assert figures["speed"]["time_over_packed_bilstm"] > 0
    assert 0 <= figures["feeding"]["share_waiting_for_data"] <= 1


def test_a_faulty_device_fails_its_checks_and_the_others_still_run(cli, monkeypatch):
    def crash(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available\nadvice")

    precisions = iter([torch.float32, torch.bfloat16])
    monkeypatch.setattr(
        checks, "autocast", lambda device, _: torch.autocast("cpu", enabled=next(precisions) != torch.float32)
    )
    monkeypatch.setattr(checks, "_TOLERANCES", {torch.float32: 1e-6})
    monkeypatch.setattr(checks, "train_acoustic", crash)
    _, gradients, learning, speed, _ = cli("check-gpu", "--device=cpu", *SHORT, status=1).stdout.splitlines()
    assert gradients.startswith("FAILED gradients") and "differs from the CPU's" in gradients
    assert learning.endswith("no kernel image is available") and speed.startswith("ok")


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_with_no_gpu_it_says_so(cli):
    assert "no such GPU" in cli("check-gpu", status=2).stderr


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_the_gpu_passes_every_check(cli):
    assert "FAILED" not in cli("check-gpu", "--steps=10").stdout
