"""Starting a CTranslate2 model on the best device that works."""

import ctypes
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from speechner import workers
from speechner.errors import SpeechnerError, UsageError
from speechner.storage.onnx_session import cpu_threads

log = logging.getLogger(__name__)

# On Linux and on Windows. Each cuBLAS needs the library before it.
_CUBLAS_12 = ("libcublasLt.so.12", "libcublas.so.12", "cublasLt64_12.dll", "cublas64_12.dll")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

Model = TypeVar("Model")


def check_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise UsageError(f"unknown device {device}: give auto, cpu, cuda or cuda:N")
    return device


def release_freed_memory() -> None:
    """glibc keeps over a gigabyte of the buffers that CTranslate2 frees, unless it is told not to."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@cache
def load_cublas() -> None:
    """Load the cuBLAS 12 of the [cuda] extra, if it is installed. PyTorch brings only cuBLAS 13.

    CTranslate2 asks for it by name, which finds a loaded library but none in a Python package.
    """
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        files = {file.name: file for file in metadata.files("nvidia-cublas-cu12") or ()}
        for name in filter(files.__contains__, _CUBLAS_12):
            ctypes.CDLL(str(files[name].locate()))


@contextmanager
def freeing_at_once() -> Iterator[None]:
    """In the block, glibc gives each large buffer back when it is freed. Whisper then loads in 1 GB less."""
    configure = getattr(ctypes.CDLL(None), "mallopt", None) if sys.platform == "linux" else None
    if configure:
        configure(_M_MMAP_THRESHOLD, 2**20)
    try:
        yield
    finally:
        if configure:
            # glibc no longer adapts these once one is set, so they get the values that it would reach.
            configure(_M_MMAP_THRESHOLD, 2**25)
            configure(_M_TRIM_THRESHOLD, 2**26)
        release_freed_memory()


def load_on_best_device(
    name: str, folder: Path, device: str, cpu_precision: str, start: Callable[[str, int, str, int], Model]
) -> Model:
    """Return what `start` makes of the kind of device, its index, the precision and the threads.

    On a GPU, `start` should run the model once, since a missing CUDA library shows only then. With the
    device `auto`, each worker takes its own GPU, and one that fails gives way to the CPU with a warning.
    Raises `SpeechnerError` if a GPU that was asked for fails, or if the model in `folder` is damaged.
    """
    import ctranslate2

    gpus = 0 if device == "cpu" else ctranslate2.get_cuda_device_count()
    if device.startswith("cuda") and not gpus:
        raise SpeechnerError(f"the device {device} was asked for, but no CUDA GPU is visible")
    if gpus:
        index = workers.local_rank() % gpus if device == "auto" else int(device.partition(":")[2] or 0)
        try:
            load_cublas()
            has_half = "float16" in ctranslate2.get_supported_compute_types("cuda", index)
            return start("cuda", index, "float16" if has_half else "float32", 0)
        except (OSError, RuntimeError, ValueError) as error:
            cause = str(error)
            if re.search("(?i)cublas.*not found", cause):
                cause += "; install speechner with its [cuda] extra"
            if device != "auto":
                raise SpeechnerError(f"cannot run {name} on {device}: {cause}") from error
            log.warning("%s cannot use the GPU (%s), so it runs on the CPU", name, cause)
    try:
        return start("cpu", 0, cpu_precision, cpu_threads())
    except (RuntimeError, ValueError) as error:
        raise SpeechnerError(f"{folder} is damaged ({error}): delete it, or give another model") from error
