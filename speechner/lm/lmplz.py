"""Runs KenLM's lmplz, which sorts on disk and so takes texts larger than memory."""

import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from speechner.errors import SpeechnerError

# Left alone, lmplz takes 80 % of the machine's memory.
_MEMORY = "512M"


class LmplzError(SpeechnerError):
    """A fault of the program, rather than one in the text that it was fed."""


def run_lmplz(program: str, text: Path, order: int, output: Path) -> list[int]:
    """Write the model of the file `text`, and return the orders that took the fallback discounts."""
    with text.open(encoding="utf-8", newline="\n") as lines:
        return feed_lmplz(program, lines, order, output)


def feed_lmplz(program: str, lines: Iterable[str], order: int, output: Path, min_count: int = 1) -> list[int]:
    """As `run_lmplz`, for lines that are piped to it as they come. Each ends with a line break."""
    with TemporaryDirectory(prefix="speechner-lm-") as folder:
        options = ["-o", str(order), "-S", _MEMORY, "-T", f"{folder}/", "--discount_fallback"]
        options += ["--prune", "0", str(min_count - 1)] if min_count > 1 else []
        status = _piped([program, *options, "--arpa", str(output)], lines, log := Path(folder) / "log")
        said = log.read_text("utf-8", "replace")
    if status:
        last_line = said.strip().rpartition("\n")[2]
        raise LmplzError(f"{program} failed with status {status}: {last_line}")
    if re.search(r" D[123]\+?=0\s", said):
        raise LmplzError(f"{program} found a discount of zero, which leaves nothing for unseen words")
    return [int(rank) + 1 for rank in re.findall(r"fallback discounts for order (\d+)", said)]


def _piped(command: list[str], lines: Iterable[str], log: Path) -> int:
    with log.open("wb") as file:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file, stderr=file)
    assert process.stdin is not None
    try:
        # If it stops reading, its status and its log say why.
        with suppress(BrokenPipeError):
            process.stdin.writelines(map(str.encode, lines))
            process.stdin.close()
        return process.wait()
    finally:
        process.kill()
        process.wait()
        with suppress(BrokenPipeError):
            process.stdin.close()
