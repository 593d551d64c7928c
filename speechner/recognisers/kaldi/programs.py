"""Finding Kaldi's programs, and running them as a pipeline without a shell."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from speechner.errors import SpeechnerError

# Other packages bring some of Kaldi's names, such as OpenFst's, but none brings this one.
_TELLTALE = "nnet3-chain-train"
# It gives 1 when most of its clips end inside a word, yet it writes them all. A real error gives 255.
_HARMLESS = {("lattice-align-words", 1)}
_LOG_LINES = 8
_LOG_BYTES = 2**15


class KaldiError(SpeechnerError):
    """Kaldi is missing, or one of its programs failed."""


def search_path() -> str:
    """A PATH that starts with Kaldi's programs. Raises `KaldiError` if they are not installed."""
    named = os.environ.get("SPEECHNER_KALDI")
    prefix = Path(named or Path(sys.prefix, "kaldi")).absolute()
    own, usual = str(prefix / "bin"), os.environ.get("PATH", os.defpath)
    path = os.pathsep.join([own, usual])
    if not shutil.which(_TELLTALE, path=own if named else path):
        raise KaldiError(
            "this needs Kaldi, which is not installed: run "
            f"micromamba create -p {shlex.quote(str(prefix))} -c conda-forge 'kaldi=*=cpu*'"
        )
    return path


def run_pipeline(command: str, folder: Path, log: Path, feed: Iterable[bytes] = ()) -> None:
    """Run programs joined by `|` in `folder`. The first reads `feed`, and each has a log named after `log`.

    The command is split at spaces, so it names only files of ours, relative to `folder`, and never a user's.
    Raises `KaldiError` with the name of the program that failed and the end of its log.
    """
    # Work is shared out by shard, and the threads of a BLAS would only fight with that.
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    environment = os.environ | threads | {"PATH": search_path()}
    calls = [part.split() for part in command.split("|")]
    logs = [log.with_name(f"{log.name}.{rank}.log") for rank in range(1, len(calls) + 1)]
    log.parent.mkdir(parents=True, exist_ok=True)
    processes: list[subprocess.Popen[bytes]] = []
    with ExitStack() as stack:
        source: IO[bytes] | None = None
        for call, path in zip(calls, logs, strict=True):
            with path.open("wb") as messages:
                try:
                    process = subprocess.Popen(
                        call,
                        cwd=folder,
                        env=environment,
                        stdin=source or subprocess.PIPE,
                        stdout=messages if call is calls[-1] else subprocess.PIPE,
                        stderr=messages,
                    )
                except OSError as error:
                    raise KaldiError(f"Kaldi's {call[0]} cannot start: {error.strerror}") from error
            stack.callback(process.wait)
            stack.callback(process.kill)
            processes.append(process)
            # Its writer must learn when the reader has gone.
            if source:
                source.close()
            source = process.stdout
        assert processes[0].stdin is not None
        with suppress(BrokenPipeError), processes[0].stdin as entry:
            entry.writelines(feed)
        statuses = [process.wait() for process in processes]
    _raise_for_first_fault(calls, statuses, logs)


def _raise_for_first_fault(calls: Sequence[list[str]], statuses: Sequence[int], logs: Sequence[Path]) -> None:
    """A program that fails breaks the pipe of those before it, and starves those after it."""
    failed = [
        rank for rank, status in enumerate(statuses) if status and (calls[rank][0], status) not in _HARMLESS
    ]
    if not failed:
        return
    rank = min(failed, key=lambda rank: statuses[rank] == -signal.SIGPIPE)
    status = statuses[rank]
    how = f"failed with status {status}" if status > 0 else f"was stopped ({signal.strsignal(-status)})"
    raise KaldiError(f"Kaldi's {calls[rank][0]} {how}. The end of {logs[rank]}:\n{_end_of(logs[rank])}")


def _end_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_BYTES))
        text = file.read().decode(errors="replace")
    # The C++ stack trace that follows an error would push the reason out of sight.
    lines = filter(str.strip, text.partition("[ Stack-Trace: ]")[0].splitlines())
    return "\n".join(f"    {line[:400]}" for line in list(lines)[-_LOG_LINES:])
