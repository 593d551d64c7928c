"""The time and memory of `speechner lm` on a large text, spliced at random from phrases of smaller ones.

Its vocabulary is that of the sources, and nearly all its 4-grams are new. It reads /proc, so it needs Linux.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

PHRASE_WORDS, LINE_PHRASES = 3, 7


def write_text(path, sources, count):
    words = " ".join(source.read_text("utf-8") for source in sources).replace("<", " ").split()
    phrases = np.array([" ".join(words[at : at + PHRASE_WORDS]) for at in range(len(words))], object)
    shape = count // (PHRASE_WORDS * LINE_PHRASES), LINE_PHRASES
    with path.open("w", encoding="utf-8") as file:
        for rows in np.array_split(np.random.default_rng(0).integers(len(phrases), size=shape), 100):
            file.writelines(" ".join(line) + "\n" for line in phrases[rows].tolist())


def resident_bytes(process):
    """Of a process and its descendants."""
    with suppress(OSError, TypeError):
        own = 1024 * int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1])
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        return own + sum(map(resident_bytes, children))
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `speechner lm`.")
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--words", type=int, default=30_000_000)
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        text, model = Path(folder) / "text.txt", Path(folder) / "lm.arpa"
        write_text(text, arguments.sources, arguments.words)
        start_time, peak = time.monotonic(), 0
        run = subprocess.Popen([sys.executable, "-m", "speechner", "lm", text, "--output", model, *options])
        while run.poll() is None:
            peak = max(peak, resident_bytes(run.pid))
            time.sleep(0.5)
        if run.returncode:
            sys.exit(run.returncode)
        print(
            f"seconds: {time.monotonic() - start_time:.0f}, and {sum(os.times()[2:4]):.0f} of processor time"
        )
        print(f"memory of all its processes: {peak / 1e9:.2f} GB")
        print(f"text: {text.stat().st_size / 1e6:.0f} MB, model: {model.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
