"""Runs KenLM's lmplz, which sorts on disk and so takes texts larger than memory."""

import re
import subprocess
from pathlib import Path

from speechner.errors import SpeechnerError

# Left alone, lmplz takes 80 % of the machine's memory.
_MEMORY = "512M"


def run_lmplz(program: str, text: Path, order: int, output: Path) -> list[int]:
    """Write the model of `text`, and return the orders that took the fallback discounts."""
    options = ["-o", str(order), "-S", _MEMORY, "-T", f"{text.parent}/", "--discount_fallback"]
    run = subprocess.run(
        [program, *options, "--text", text, "--arpa", output],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if run.returncode:
        last_line = run.stderr.strip().rpartition("\n")[2]
        raise SpeechnerError(f"{program} failed with status {run.returncode}: {last_line}")
    if re.search(r" D[123]\+?=0\s", run.stderr):
        raise SpeechnerError(f"{program} found a discount of zero, which leaves nothing for unseen words")
    return [int(rank) + 1 for rank in re.findall(r"fallback discounts for order (\d+)", run.stderr)]
