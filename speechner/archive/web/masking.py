"""The masked copies that wait to be heard and downloaded."""

import secrets
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

from speechner.archive.web.refusals import Refusal
from speechner.audio.masking import write_masked

MAX_COPIES = 8


class MaskedCopies:
    """Keeps the last `MAX_COPIES` under `folder`. Each has a new id, so no address gives an older one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copies: dict[str, Path] = {}
        self._lock = threading.Lock()

    def make(
        self, source: Path, name: str, stretches: Sequence[tuple[float, float]], tone: bool, track: int | None
    ) -> str:
        """Write a copy called `name`, and give its id. The arguments and errors are `write_masked`'s."""
        copy = secrets.token_hex(8)
        write_masked(source, self._folder / copy / name, stretches, tone, track=track)
        with self._lock:
            self._copies[copy] = self._folder / copy / name
            for old in list(self._copies)[:-MAX_COPIES]:
                shutil.rmtree(self._copies.pop(old).parent, ignore_errors=True)
        return copy

    def path(self, copy: str) -> Path:
        """Raises `Refusal` if there is no such copy, or no longer."""
        if path := self._copies.get(copy):
            return path
        raise Refusal("no-such-copy", "this masked copy is no longer kept; make it again", 404)
