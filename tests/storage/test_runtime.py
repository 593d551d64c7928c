"""Choosing a device for CTranslate2. The GPUs are pretended."""

import subprocess
import sys
from pathlib import Path

import ctranslate2
import pytest
from speech import run_program

from speechner.errors import SpeechnerError
from speechner.storage.runtime import load_on_best_device


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 2)
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda *device: {"float16"})


def loaded(device, start=lambda *choice: choice):
    return load_on_best_device("Whisper", Path("model"), device, "int8", start)[:3]


def test_each_worker_takes_its_own_gpu(two_gpus, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "3")
    assert [loaded(device) for device in ("auto", "cuda:0", "cpu")] == [
        ("cuda", 1, "float16"),
        ("cuda", 0, "float16"),
        ("cpu", 0, "int8"),
    ]


def test_a_missing_cublas_names_the_extra_and_auto_falls_back(two_gpus, logged):
    def start(*choice):
        if choice[0] == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
        return choice

    assert loaded("auto", start) == ("cpu", 0, "int8") and "[cuda] extra" in logged()[0]
    with pytest.raises(SpeechnerError, match=r"\[cuda\] extra"):
        loaded("cuda", start)


@pytest.mark.skipif(sys.platform != "linux", reason="builds a Linux library")
def test_the_extras_cublas_is_found_by_its_name(tmp_path):
    library, record = (
        "nvidia/cublas/lib/libcublas.so.12",
        tmp_path / "nvidia_cublas_cu12-12.9.dist-info/RECORD",
    )
    for folder in (record.parent, (tmp_path / library).parent):
        folder.mkdir(parents=True)
    record.write_text(f"{library},,\n")
    (tmp_path / "a.c").write_text("int answer(void) { return 12; }")
    run_program("cc", "-shared", "-Wl,-soname,libcublas.so.12", "-o", tmp_path / library, tmp_path / "a.c")
    code = (
        "import ctypes, sys; from speechner.storage.runtime import load_cublas;"
        "sys.path.insert(0, sys.argv[1]); load_cublas(); print(ctypes.CDLL('libcublas.so.12').answer())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "12\n"
