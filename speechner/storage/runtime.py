"""Starting a CTranslate2 model on the best device that works."""

import ctypes
import logging
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from speechner.cores import available_cores
from speechner.errors import SpeechnerError, UsageError

log = logging.getLogger(__name__)

_MAX_CPU_THREADS = 8

Model = TypeVar("Model")


def check_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise UsageError(f"unknown device {device}: give auto, cpu, cuda or cuda:N")
    return device


def release_freed_memory() -> None:
    """glibc keeps over a gigabyte of the buffers that CTranslate2 frees, unless it is told not to."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def load_on_best_device(
    name: str, folder: Path, device: str, cpu_precision: str, start: Callable[[str, int, str, int], Model]
) -> Model:
    """`start` takes the kind of device, its index, the precision and the threads.

    On a GPU it should run the model once, since a missing CUDA library shows only then.
    """
    import ctranslate2

    has_gpu = device != "cpu" and ctranslate2.get_cuda_device_count() > 0
    if device.startswith("cuda") and not has_gpu:
        raise SpeechnerError(f"the device {device} was asked for, but no CUDA GPU is visible")
    if has_gpu:
        index = int(device.partition(":")[2] or 0)
        try:
            has_half = "float16" in ctranslate2.get_supported_compute_types("cuda", index)
            return start("cuda", index, "float16" if has_half else "float32", 0)
        except (RuntimeError, ValueError) as error:
            if device != "auto":
                raise SpeechnerError(f"cannot run {name} on {device}: {error}") from error
            log.warning("%s cannot use the GPU (%s), so it runs on the CPU", name, error)
    threads = 0 if os.environ.get("OMP_NUM_THREADS") else min(available_cores(), _MAX_CPU_THREADS)
    try:
        return start("cpu", 0, cpu_precision, threads)
    except (RuntimeError, ValueError) as error:
        raise SpeechnerError(f"{folder} is damaged ({error}): delete it, or give another model") from error


started = load_on_best_device
