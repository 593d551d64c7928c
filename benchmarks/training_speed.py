"""Speed and memory of a preset's training step, beside a plain packed BiLSTM of the same size."""

import argparse
import json
import resource
import time

import torch

from speechner.acoustic.deepspeech2 import DeepSpeech2, output_frames
from speechner.acoustic.features import HOP_SECONDS, band_count
from speechner.acoustic.settings import PRESETS, acoustic_settings
from speechner.training.device import choose_device, choose_precision

UNITS = 110
UNITS_PER_SECOND = 12


def seconds_per_step(network, loss, device, precision, steps):
    optimiser = torch.optim.AdamW(network.to(device).parameters(), fused=True)
    times = []
    for _ in range(steps + 2):
        start_time = time.perf_counter()
        optimiser.zero_grad()
        with torch.autocast(device.type, precision, enabled=precision != torch.float32):
            value = loss()
        value.backward()
        optimiser.step()
        assert value.isfinite().item()
        times.append(time.perf_counter() - start_time)
    return sum(times[2:]) / steps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="paper")
    parser.add_argument("--clip-seconds", type=float, default=8)
    parser.add_argument("--batch-seconds", type=float)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--precision", default="auto")
    arguments = parser.parse_args()
    settings, device = acoustic_settings(arguments.preset), choose_device()
    precision = choose_precision(arguments.precision, device)
    clips = max(1, int((arguments.batch_seconds or settings.training.batch_seconds) / arguments.clip_seconds))
    frames, bands = round(arguments.clip_seconds / HOP_SECONDS), band_count(settings.features)
    features = torch.randn(clips, frames, bands, device=device)
    lengths = torch.linspace(frames, 0.9 * frames, clips).long().to(device)
    targets = torch.randint(1, UNITS, (clips, int(UNITS_PER_SECOND * arguments.clip_seconds)), device=device)
    network = DeepSpeech2(settings.network, bands, UNITS)

    def ctc_step():
        log_probs, kept = network(features, lengths)
        return torch.nn.functional.ctc_loss(
            log_probs.transpose(0, 1), targets, kept, torch.full_like(kept, targets.shape[1])
        )

    own = seconds_per_step(network, ctc_step, device, precision, arguments.steps)
    on_gpu = device.type == "cuda"
    peak = (
        torch.cuda.max_memory_allocated()
        if on_gpu
        else 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    )

    width = settings.network.width
    peer = torch.nn.LSTM(width, width, settings.network.layers, batch_first=True, bidirectional=True)
    kept = [output_frames(length, settings.network) for length in lengths.tolist()]
    packed = torch.nn.utils.rnn.pack_padded_sequence(
        torch.randn(clips, kept[0], width, device=device), kept, True
    )
    other = seconds_per_step(
        peer, lambda: peer(packed)[0].data.float().square().mean(), device, precision, arguments.steps
    )
    report = {
        "preset": arguments.preset,
        "device": torch.cuda.get_device_name() if on_gpu else "cpu",
        "precision": str(precision),
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "batch_seconds": clips * arguments.clip_seconds,
        "audio_seconds_per_second": round(lengths.sum().item() * HOP_SECONDS / own, 1),
        "peak_gigabytes": round(peak / 1e9, 2),
        "time_over_packed_bilstm": round(own / other, 2),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
