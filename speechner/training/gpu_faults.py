"""Why PyTorch cannot use a GPU that the machine has."""

import os
import re
from contextlib import suppress
from pathlib import Path

import torch

_NVIDIA, _DISPLAY_CLASS = "0x10de", "0x03"
_DRIVER_FILE = Path("/proc/driver/nvidia/version")
_PCI_DEVICES = Path("/sys/bus/pci/devices")
# The oldest driver on Linux for each major release of CUDA.
_OLDEST_DRIVERS = {"12": 525, "13": 580}


def gpu_fault(index: int = 0) -> str | None:
    """None if the GPU is usable, if there is none, or if the user hid it."""
    if torch.cuda.is_available():
        return _card_fault(index)
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not _has_card():
        return None
    if (cuda := torch.version.cuda) is None:
        return f"PyTorch {torch.__version__} is built for the CPU alone; install a CUDA build"
    driver, oldest = _driver_release(), _OLDEST_DRIVERS.get(cuda.partition(".")[0], 0)
    if driver is None:
        return "NVIDIA's driver is not loaded; install it"
    if driver < oldest:
        return (
            f"PyTorch is built for CUDA {cuda}, which needs NVIDIA's driver {oldest} or later, not {driver}; "
            "upgrade the driver, or install a build of PyTorch for an earlier CUDA"
        )
    return "CUDA does not start; see what nvidia-smi says, and in Docker give --gpus all"


def _card_fault(index: int) -> str | None:
    built_for = [
        int(found[1]) for name in torch.cuda.get_arch_list() if (found := re.match(r"sm_(\d+)", name))
    ]
    major, minor = torch.cuda.get_device_capability(index)
    if 10 * major + minor >= min(built_for, default=0):
        return None
    return (
        f"its compute capability is {major}.{minor}, and this PyTorch needs {min(built_for) / 10} or more; "
        "install a build of PyTorch for an earlier CUDA"
    )


def _has_card() -> bool:
    for device in _PCI_DEVICES.glob("*"):
        with suppress(OSError):
            vendor, kind = ((device / name).read_text() for name in ("vendor", "class"))
            if vendor.startswith(_NVIDIA) and kind.startswith(_DISPLAY_CLASS):
                return True
    return _DRIVER_FILE.exists()


def _driver_release() -> int | None:
    with suppress(OSError):
        if found := re.search(r"\s(\d{3,})\.\d+", _DRIVER_FILE.read_text()):
            return int(found[1])
    return None
