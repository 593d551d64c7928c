"""How fast one loader makes training batches from each kind of file, and what checking the clips costs.

All figures are audio seconds per processor second, child processes included.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import torch

from speechner.acoustic.batches import AugmentedBatches
from speechner.acoustic.examples import check_examples
from speechner.acoustic.settings import acoustic_settings
from speechner.annotation.tokens import from_text
from speechner.corpora.manifest import Utterance
from speechner.decoding.units import Units
from speechner.training.batching import pack_by_size

KINDS = {"16 kHz WAV": ("wav", 16_000), "48 kHz WAV": ("wav", 48_000), "48 kHz MP3": ("mp3", 48_000)}
CLIP_SECONDS = 6
TEXT = from_text("le président de la république est arrivé ce matin à la mairie de marseille")


def write_clips(folder, suffix, rate, count):
    folder.mkdir()
    paths = [folder / f"{rank}.{suffix}" for rank in range(count)]
    soundfile.write(paths[0], np.random.default_rng(0).normal(0, 0.1, CLIP_SECONDS * rate), rate)
    for path in paths[1:]:
        path.write_bytes(paths[0].read_bytes())
    return [Utterance(path.stem, TEXT, path) for path in paths]


def measure(lines, settings, copies):
    def timed(work):
        before = sum(os.times()[:4])
        result = work()
        return result, round(CLIP_SECONDS * len(lines) / max(0.01, sum(os.times()[:4]) - before))

    def epoch(examples):
        batches = pack_by_size([item.duration for item in examples], settings.training.batch_seconds)
        dataset = AugmentedBatches(examples, batches, settings, epoch=0)
        return timed(lambda: [len(dataset[step].lengths) for step in range(len(dataset))])[1]

    units = Units.characters([TEXT])
    _, first_check = timed(lambda: check_examples(lines, units, settings, "train", copies))
    examples, later_check = timed(lambda: check_examples(lines, units, settings, "train", copies))
    return first_check, later_check, epoch(examples), epoch(check_examples(lines, units, settings, "train"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--clips", type=int, default=100)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    settings = acoustic_settings(arguments.preset)
    print("| Files | First check | Later checks | Loader | Loader, with no copies |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SPEECHNER_CACHE"] = str(folder / "cache")
        # This pays for the imports.
        measure(write_clips(folder / "first", "mp3", 48_000, 1), settings, folder / "copies")
        for kind, (suffix, rate) in KINDS.items():
            lines = write_clips(folder / kind, suffix, rate, arguments.clips)
            figures = measure(lines, settings, folder / "copies")
            print(f"| {kind} | {' | '.join(f'{figure:,}' for figure in figures)} |")


if __name__ == "__main__":
    main()
