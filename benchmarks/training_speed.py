"""Speed and memory of a preset's training step, beside a plain packed BiLSTM of the same size."""

import argparse
import json

from speechner.acoustic.settings import PRESETS, acoustic_settings
from speechner.experiments.gpu_check.checks import describe
from speechner.experiments.gpu_check.speed import CLIP_SECONDS, step_speed
from speechner.training.device import choose_device, choose_precision


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="paper")
    parser.add_argument("--clip-seconds", type=float, default=CLIP_SECONDS)
    parser.add_argument("--batch-seconds", type=float)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--precision", default="auto")
    arguments = parser.parse_args()
    batch = {"batch_seconds": arguments.batch_seconds} if arguments.batch_seconds else {}
    settings = acoustic_settings(arguments.preset, {"training": {"precision": arguments.precision, **batch}})
    device = choose_device()
    report = {"preset": arguments.preset, "precision": str(choose_precision(arguments.precision, device))}
    print(
        json.dumps(
            report | describe(device) | step_speed(settings, device, arguments.steps, arguments.clip_seconds)
        )
    )


if __name__ == "__main__":
    main()
