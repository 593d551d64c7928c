"""The stage runner. A stage is current while its settings, its inputs and its outputs are as it left them."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from speechner import workers
from speechner.errors import UsageError, require
from speechner.storage.atomic import write_json
from speechner.storage.digests import digest_of, digest_of_files
from speechner.storage.text import read_json

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    """`outputs` are relative to the workdir. `depends_on` is all that shapes them, apart from `needs`.

    `run` is given a folder for checkpoints, which stays the same as long as the stage's inputs do.
    """

    number: int
    name: str
    run: Callable[[Path], None]
    outputs: Sequence[str]
    needs: Sequence[int] = ()
    depends_on: Any = None
    # Optional modules, with the extra that brings each.
    imports: Sequence[tuple[str, str]] = ()
    # Whether every worker of torchrun takes part. The leader runs any other stage alone.
    shared: bool = False
    # Folders of the workdir that it writes besides `outputs`. They do not count in any fingerprint.
    other_outputs: Sequence[str] = ()
    # Called before any stage runs, to warn or raise if this one will lack something.
    check: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Step:
    """A line of the plan. A `forced` stage runs even if it is current."""

    stage: Stage
    runs: bool
    reason: str
    forced: bool = False

    def __str__(self) -> str:
        return (
            f"stage {self.stage.number} {self.stage.name}: {'run' if self.runs else 'skip'} ({self.reason})"
        )


class _Attempt(NamedTuple):
    """A run of a stage. `earlier_seconds` is what it took the last time that it had the same fingerprint."""

    fingerprint: str
    earlier_seconds: float


class Runner:
    def __init__(self, workdir: Path, stages: Sequence[Stage]) -> None:
        self.workdir = workdir
        self.stages = {stage.number: stage for stage in stages}

    def plan(self, start: int | None = None, stop: int | None = None) -> list[Step]:
        """Stages from `start` run even if current. Earlier ones run if they are needed and not current."""
        last = max(self.stages)
        if not 0 <= (start or 0) <= (last if stop is None else stop) <= last:
            raise UsageError(f"the stages go from 0 to {last}, and --stage cannot come after --stop-stage")
        asked = {
            number for number in self.stages if (start or 0) <= number <= (last if stop is None else stop)
        }
        wanted = set(asked)
        for number in sorted(self.stages, reverse=True):
            wanted |= set(self.stages[number].needs) if number in wanted else set()
        steps: list[Step] = []
        rebuilt: set[int] = set()
        for number in sorted(wanted):
            stage = self.stages[number]
            missing = not self._record(stage).exists()
            staleness = (
                "follows a rebuilt stage"
                if rebuilt & set(stage.needs) and not missing
                else self._staleness(stage)
            )
            rebuilt |= {number} if staleness else set()
            forced = start is not None and number in asked
            if staleness and number not in asked:
                staleness += ", so it is built first"
            steps.append(
                Step(
                    stage,
                    forced or bool(staleness),
                    staleness or ("asked for" if forced else "current"),
                    forced,
                )
            )
        return steps

    def run(self, steps: Sequence[Step]) -> None:
        # A missing library is reported now, rather than after hours of training.
        for module, extra in (item for step in steps if step.runs for item in step.stage.imports):
            require(module, extra)
        for stage in (step.stage for step in steps if step.runs):
            stage.check()
        for step in steps:
            if attempt := workers.by_leader(partial(self._begin, step)):
                self._carry_out(step.stage, attempt)

    def _begin(self, step: Step) -> _Attempt | None:
        """Forget the stage's earlier run if it must run again. A stage that is current gives None."""
        stage = step.stage
        # A rebuilt stage may have made the very same files, or other ones, so this is asked afresh.
        staleness = self._staleness(stage)
        if not (step.forced or staleness):
            return None
        log.info("stage %d: %s", stage.number, stage.name)
        earlier_seconds = 0.0 if staleness else read_json(self._record(stage))["seconds"]
        self._record(stage).unlink(missing_ok=True)
        return _Attempt(self._fingerprint(stage), earlier_seconds)

    def _carry_out(self, stage: Stage, attempt: _Attempt) -> None:
        start_time = time.monotonic()
        work = partial(stage.run, self.workdir / "training" / f"{stage.number}-{attempt.fingerprint}")
        if stage.shared:
            work()
        else:
            workers.by_leader(work)
        # A training stage that is run again only reopens its checkpoint, so its earlier time is kept.
        seconds = max(attempt.earlier_seconds, round(time.monotonic() - start_time, 1))
        record = {"name": stage.name, "fingerprint": attempt.fingerprint, "seconds": seconds}
        workers.by_leader(lambda: write_json(self._record(stage), record))

    def _record(self, stage: Stage) -> Path:
        return self.workdir / "stages" / f"{stage.number}.json"

    def _staleness(self, stage: Stage) -> str | None:
        """Why the stage must run, or None if it is current."""
        record = self._record(stage)
        if not record.exists() or not all((self.workdir / output).exists() for output in stage.outputs):
            return "missing"
        return None if read_json(record).get("fingerprint") == self._fingerprint(stage) else "outdated"

    def _fingerprint(self, stage: Stage) -> str:
        inputs = (self.workdir / output for number in stage.needs for output in self.stages[number].outputs)
        return digest_of([stage.depends_on, *map(digest_of_files, inputs)])


def stage_seconds(workdir: Path) -> dict[str, float]:
    records = map(read_json, sorted((workdir / "stages").glob("*.json")))
    return {record["name"]: record["seconds"] for record in records}
