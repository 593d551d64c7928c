"""Converting a model in a process of its own, which gives back the memory of the original weights."""

import subprocess
import sys
from pathlib import Path

from speechner.errors import SpeechnerError


def convert_apart(name: str, script: Path, *arguments: str | Path) -> None:
    done = subprocess.run(
        [sys.executable, "-P", script, *arguments], capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        lines = done.stderr.strip().splitlines()
        cause = (
            lines[-1] if lines and done.returncode > 0 else "the process was killed, perhaps out of memory"
        )
        raise SpeechnerError(f"cannot convert {name}: {cause}")
