"""The memory that an acoustic training run holds for its corpus, by repeating the lines of a manifest."""

import argparse
import itertools
import resource
import tempfile
from pathlib import Path
from unittest.mock import patch

from speechner.acoustic import training
from speechner.acoustic.settings import acoustic_settings
from speechner.corpora.manifest import stream_manifest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path, help="with durations, such as exp/synthetic/data/train.jsonl")
    parser.add_argument("--hours", type=float, default=340)
    arguments = parser.parse_args()

    def lines():
        seconds = 0.0
        while True:
            for line in stream_manifest(arguments.manifest):
                if (seconds := seconds + line.duration) > 3600 * arguments.hours:
                    return
                yield line

    dev = list(itertools.islice(lines(), 10))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Everything is read and checked, and the steps, whose memory is that of a batch, are left out.
    with tempfile.TemporaryDirectory() as folder, patch.object(training, "fit"):
        training.train_acoustic(lines(), dev, acoustic_settings("small"), Path(folder), device="cpu")
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    print(f"{arguments.hours:g} hours: {grown / 1024:.0f} MB")


if __name__ == "__main__":
    main()
