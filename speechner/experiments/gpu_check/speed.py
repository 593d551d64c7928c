"""Speed and memory of a training step, beside PyTorch's packed BiLSTM of the same size."""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import torch

from speechner.acoustic.deepspeech2 import DeepSpeech2, output_frames
from speechner.acoustic.features import HOP_SECONDS, band_count
from speechner.acoustic.settings import AcousticSettings
from speechner.errors import SpeechnerError
from speechner.training.device import autocast, choose_precision

CLIP_SECONDS = 8.0
UNITS = 110
UNITS_PER_SECOND = 12
_WARM_UP_STEPS = 2


class _Cost(NamedTuple):
    seconds: float
    # On a GPU alone, since a process's own peak never falls.
    gigabytes: float | None


def step_speed(
    settings: AcousticSettings, device: torch.device, steps: int, clip_seconds: float = CLIP_SECONDS
) -> dict[str, float | None]:
    """Figures on a batch of random clips. Raises `SpeechnerError` if a loss is not finite."""
    precision = choose_precision(settings.training.precision, device)
    clips = max(1, int(settings.training.batch_seconds / clip_seconds))
    frames = round(clip_seconds / HOP_SECONDS)
    lengths = torch.linspace(frames, 0.9 * frames, clips).long()

    def own_step() -> tuple[torch.nn.Module, Callable[[], torch.Tensor]]:
        network = DeepSpeech2(settings.network, bands := band_count(settings.features), UNITS)
        features = torch.randn(clips, frames, bands, device=device)
        targets = torch.randint(1, UNITS, (clips, int(UNITS_PER_SECOND * clip_seconds)), device=device)

        def loss() -> torch.Tensor:
            log_probs, kept = network(features, lengths.to(device))
            sizes = torch.full_like(lengths, targets.shape[1])
            return torch.nn.functional.ctc_loss(log_probs.transpose(0, 1), targets, kept, sizes)

        return network, loss

    def packed_step() -> tuple[torch.nn.Module, Callable[[], torch.Tensor]]:
        width = settings.network.width
        peer = torch.nn.LSTM(width, width, settings.network.layers, batch_first=True, bidirectional=True)
        kept = torch.tensor([output_frames(length, settings.network) for length in lengths.tolist()])
        inputs = torch.randn(clips, int(kept[0]), width, device=device)
        packed = torch.nn.utils.rnn.pack_padded_sequence(inputs, kept, batch_first=True)
        return peer, lambda: peer(packed)[0].data.float().square().mean()

    own = _cost(*own_step(), device, precision, steps)
    peak = own.gigabytes or _process_gigabytes()
    packed = _cost(*packed_step(), device, precision, steps)
    return {
        "batch_seconds": clips * clip_seconds,
        "audio_seconds_per_second": round(int(lengths.sum()) * HOP_SECONDS / own.seconds, 1),
        "peak_gigabytes": peak,
        "time_over_packed_bilstm": round(own.seconds / packed.seconds, 2),
        "packed_bilstm_gigabytes": packed.gigabytes,
    }


def _cost(
    network: torch.nn.Module,
    loss: Callable[[], torch.Tensor],
    device: torch.device,
    precision: torch.dtype,
    steps: int,
) -> _Cost:
    optimiser = torch.optim.AdamW(network.to(device).parameters(), fused=True)
    if on_gpu := device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    times = []
    for _ in range(_WARM_UP_STEPS + steps):
        start_time = time.perf_counter()
        optimiser.zero_grad()
        with autocast(device, precision):
            value = loss()
        value.backward()
        optimiser.step()
        # Reading the loss also waits for the GPU to finish the step.
        if not value.isfinite().item():
            raise SpeechnerError(f"the loss of a step in {precision} is not finite")
        times.append(time.perf_counter() - start_time)
    gigabytes = round(torch.cuda.max_memory_allocated(device) / 1e9, 2) if on_gpu else None
    return _Cost(sum(times[_WARM_UP_STEPS:]) / steps, gigabytes)


def _process_gigabytes() -> float | None:
    if sys.platform != "linux":
        return None
    import resource

    return round(1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9, 2)
