"""A folder of steps that resume. Its name holds a digest of all that shapes it, so no step is ever stale."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from speechner.recognisers.kaldi.programs import run_pipeline
from speechner.storage.atomic import write_text
from speechner.storage.digests import digest_of

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workspace:
    """The folder `name` of `root`, where all programs run. In a command, `{workspace}/file` names a file."""

    root: Path
    name: str = "."
    jobs: int = 1

    def __str__(self) -> str:
        return self.name

    def __truediv__(self, file: str) -> Path:
        return self.root / self.name / file

    def then(self, title: str, *depends_on: Any) -> Workspace:
        """The folder of the next phase, which depends on this one and on `depends_on`."""
        following = replace(self, name=f"{title}-{digest_of([self.name, *depends_on])}")
        (following / "log").mkdir(parents=True, exist_ok=True)
        return following

    def is_done(self, step: str) -> bool:
        return (self / f"log/{step}.done").exists()

    def run(self, step: str, command: str, feed: Iterable[bytes] = ()) -> None:
        """Run a pipeline unless it has already succeeded. It must not write over a file that it reads."""
        if not self.is_done(step):
            run_pipeline(command, self.root, self / f"log/{step}", feed)
            (self / f"log/{step}.done").touch()

    def run_on_shards(self, step: str, shards: Sequence[str], command: str) -> None:
        """Run a pipeline for each shard, with the shard's name in the place of `SHARD`."""
        self.map(lambda shard: self.run(f"{step}.{shard}", command.replace("SHARD", shard)), shards)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Work on `jobs` items at a time. After an error, no other item is started."""
        pool = ThreadPoolExecutor(self.jobs)
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)

    def write(self, file: str, lines: Iterable[str]) -> None:
        write_text(self / file, "".join(f"{line}\n" for line in lines))

    def lines(self, file: str) -> list[str]:
        return (self / file).read_text("utf-8").splitlines()

    def each(self, pattern: str, shards: Sequence[str]) -> str:
        """The files of several shards, as arguments of a command."""
        return " ".join(f"{self}/{pattern.replace('SHARD', shard)}" for shard in shards)

    def remove(self, pattern: str) -> None:
        """Free the space of files that no later step reads."""
        for path in (self / "").glob(pattern):
            path.unlink()


def as_feed(lines: Iterable[str]) -> Iterable[bytes]:
    return (f"{line}\n".encode() for line in lines)
