"""Choosing the device, and the precision that suits it."""

import torch

from speechner import workers
from speechner.errors import UsageError


def choose_device(name: str = "auto") -> torch.device:
    """The device named `auto`, `cpu`, `cuda` or `cuda:N`. Raises `UsageError` if there is none.

    Call it before any other work in torch, because torch's threads inherit the flag that it sets.
    """
    # An LSTM's gradients are full of subnormal numbers, which make a CPU train three times slower.
    torch.set_flush_denormal(True)
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and workers.count() > 1:
        name = f"cuda:{workers.local_rank()}"
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise UsageError(f"no device {name!r}; choose auto, cpu, cuda or cuda:N") from error
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UsageError(f"the device {name} was asked for, but PyTorch sees no such GPU")
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    return device


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    """A block in which `device` computes in `precision` wherever that is safe."""
    return torch.autocast(device.type, precision, enabled=precision != torch.float32)


def choose_precision(name: str, device: torch.device) -> torch.dtype:
    """`auto` is a 16-bit type wherever the hardware computes in it, since emulating one is slower."""
    if name != "auto":
        return getattr(torch, name)
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
