"""The parts of a long stage, so that a run that was stopped goes on with the first unfinished one."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from speechner import workers
from speechner.experiments.experiment import folder_state
from speechner.storage.atomic import write_json
from speechner.storage.digests import digest_of
from speechner.storage.text import read_json

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


class Parts:
    """`checkpoints` is the folder that the runner gave the stage, and `total` is the number of parts."""

    def __init__(self, checkpoints: Path, total: int) -> None:
        self._record, self._total, self._begun = checkpoints / "parts.json", total, 0

    def run(self, title: str, files: Iterable[Path], work: Callable[[], None]) -> None:
        """Do `work`, unless it is done. It stays done while the `files` that it reads and writes stay."""
        paths = list(files)
        self._begun += 1
        done = workers.by_leader(lambda: self._finished().get(title) == _state(paths))
        log.info("(%d/%d) %s%s", self._begun, self._total, title, ": already done" * done)
        if not done:
            work()
            workers.by_leader(partial(self._note, title, paths))

    def forget(self) -> None:
        """Call it once the stage is whole, so that `--stage` does every part again."""
        workers.by_leader(lambda: self._record.unlink(missing_ok=True))

    def _finished(self) -> dict[str, str]:
        record = read_json(self._record) if self._record.exists() else {}
        return record["finished"] if record.get("format_version") == FORMAT_VERSION else {}

    def _note(self, title: str, paths: list[Path]) -> None:
        finished = self._finished() | {title: _state(paths)}
        write_json(self._record, {"format_version": FORMAT_VERSION, "finished": finished})


def _state(paths: list[Path]) -> str:
    return digest_of(map(folder_state, paths))
