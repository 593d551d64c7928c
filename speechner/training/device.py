"""Choosing the device, and the precision that suits it."""

import logging
from functools import cache

import torch

from speechner import workers
from speechner.errors import UsageError
from speechner.training.gpu_faults import gpu_fault

log = logging.getLogger(__name__)


def choose_device(name: str = "auto") -> torch.device:
    """The device named `auto`, `cpu`, `cuda` or `cuda:N`. Raises `UsageError` if there is none.

    Call it before any other work in torch, because torch's threads inherit the flag that it sets.
    """
    # An LSTM's gradients are full of subnormal numbers, which make a CPU train three times slower.
    torch.set_flush_denormal(True)
    if name == "auto":
        if fault := gpu_fault():
            _warn_once(fault)
        name = "cuda" if torch.cuda.is_available() and not fault else "cpu"
    if name == "cuda" and workers.count() > 1:
        name = f"cuda:{workers.local_rank()}"
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise UsageError(f"no device {name!r}; choose auto, cpu, cuda or cuda:N") from error
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        cause = f": {fault}" if (fault := gpu_fault()) else ""
        raise UsageError(f"the device {name} was asked for, but PyTorch sees no such GPU{cause}")
    if device.type == "cuda" and (fault := gpu_fault(device.index or 0)):
        raise UsageError(f"the device {name} cannot be used: {fault}")
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    return device


@cache
def _warn_once(fault: str) -> None:
    log.warning("this machine has a GPU that cannot be used, so the CPU does the work: %s", fault)


def needs_loss_scaling(network: torch.nn.Module, device: torch.device, precision: torch.dtype) -> bool:
    """Whether some gradients are in float16, in which small ones vanish.

    Under autocast, cuDNN runs recurrent layers in float16 even when bfloat16 is asked for.
    """
    is_recurrent = any(isinstance(layer, torch.nn.RNNBase) for layer in network.modules())
    return precision == torch.float16 or (
        precision == torch.bfloat16 and device.type == "cuda" and is_recurrent
    )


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
