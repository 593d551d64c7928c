"""The files that a command reads, which none of its outputs may replace.

Files are told apart by device and inode, so links, `..` and differences of case change nothing.
"""

import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol, TypeVar

from speechner.errors import UsageError
from speechner.storage.atomic import real_path

_Identity = tuple[int, int]
_tracked: ContextVar[dict[_Identity, Path] | None] = ContextVar("tracked_inputs", default=None)


class _NamesRecording(Protocol):
    @property
    def audio(self) -> Path | None: ...


_Line = TypeVar("_Line", bound=_NamesRecording)


def _identity(path: Path) -> _Identity | None:
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return status.st_dev, status.st_ino
    return None


@contextmanager
def tracking_inputs(enabled: bool = True) -> Iterator[None]:
    """Remember, for the block, each file given to `note_input`. The command line wraps a command in it.

    A Python program is not tracked, since it may well read a manifest and write it back.
    """
    token = _tracked.set({} if enabled else None)
    try:
        yield
    finally:
        _tracked.reset(token)


def note_input(path: Path) -> None:
    """Record that the running command reads this file."""
    if (tracked := _tracked.get()) is not None and (identity := _identity(path)):
        tracked.setdefault(identity, path)


def tracked_inputs() -> list[Path]:
    """The files that the running command has read or has been given so far."""
    return list((_tracked.get() or {}).values())


def check_not_inputs(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Raise UsageError if one of `outputs` is one of `inputs`, or a tracked input."""
    existing = {identity: path for path in outputs if (identity := _identity(real_path(path)))}
    if not existing:
        return
    tracked = _tracked.get() or {}
    for path in (*(tracked[identity] for identity in existing if identity in tracked), *inputs):
        if (identity := _identity(path)) in existing:
            output = existing[identity]
            alias = "" if output == path else f" ({path})"
            raise UsageError(f"{output} is also an input{alias}; choose another output")


def sparing_recordings(lines: Iterable[_Line], output: Path) -> Iterator[_Line]:
    """Pass the lines on. After the last, raise UsageError if `output` is the recording of one of them."""
    recordings = set()
    for line in lines:
        recordings.add(line.audio)
        yield line
    check_not_inputs([output], filter(None, recordings))
