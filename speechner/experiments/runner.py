"""The stage runner. A stage is current while its settings, its inputs and its outputs are as it left them."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from speechner import workers
from speechner.errors import UsageError, require
from speechner.storage.atomic import write_json
from speechner.storage.digests import digest_of, digest_of_files
from speechner.storage.text import read_json

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage:
    """`outputs` are relative to the workdir. `depends_on` is all that shapes them, other stages aside.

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
    # Entered once the stages that it needs are done, and left before `run`, while others take their turns.
    head_start: Callable[[Path], AbstractContextManager[None]] | None = None


@dataclass(frozen=True)
class Step:
    stage: Stage
    runs: bool
    reason: str
    forced: bool = False

    def __str__(self) -> str:
        return (
            f"stage {self.stage.number} {self.stage.name}: {'run' if self.runs else 'skip'} ({self.reason})"
        )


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
        changing: set[int] = set()
        for number in sorted(wanted):
            stage = self.stages[number]
            missing = not self._record(stage).exists()
            fault = (
                "follows a rebuilt stage"
                if changing & set(stage.needs) and not missing
                else self._fault(stage)
            )
            changing |= {number} if fault else set()
            forced = start is not None and number in asked
            if fault and number not in asked:
                fault += ", so it is built first"
            steps.append(
                Step(stage, forced or bool(fault), fault or ("asked for" if forced else "current"), forced)
            )
        return steps

    def run(self, steps: Sequence[Step]) -> None:
        # Asked now, rather than after hours of training.
        for module, extra in (item for step in steps if step.runs for item in step.stage.imports):
            require(module, extra)
        with ExitStack() as stack:
            early: dict[int, ExitStack] = {}
            for rank, step in enumerate(steps):
                if step.stage.number in early:
                    early[step.stage.number].close()
                if begun := workers.by_leader(partial(self._begin, step)):
                    for later in (item.stage for item in steps[rank + 1 :] if item.runs):
                        ready = max(later.needs, default=0) < step.stage.number
                        if later.head_start and ready and later.number not in early:
                            early[later.number] = stack.enter_context(ExitStack())
                            early[later.number].enter_context(later.head_start(self._checkpoints(later)))
                    self._carry_out(step.stage, *begun)

    def _checkpoints(self, stage: Stage, fingerprint: str | None = None) -> Path:
        return self.workdir / "training" / f"{stage.number}-{fingerprint or self._fingerprint(stage)}"

    def _begin(self, step: Step) -> tuple[str, float] | None:
        """The fingerprint of a stage that must run, and the seconds that it took before."""
        stage = step.stage
        # A rebuilt stage may have made the very same files, or other ones, so this is asked afresh.
        fault = self._fault(stage)
        if not (step.forced or fault):
            return None
        log.info("stage %d: %s", stage.number, stage.name)
        earlier = 0.0 if fault else read_json(self._record(stage))["seconds"]
        self._record(stage).unlink(missing_ok=True)
        return self._fingerprint(stage), earlier

    def _carry_out(self, stage: Stage, fingerprint: str, earlier: float) -> None:
        started = time.monotonic()
        work = partial(stage.run, self._checkpoints(stage, fingerprint))
        if stage.shared:
            work()
        else:
            workers.by_leader(work)
        # Run again, a training stage only reopens its checkpoint, which says nothing of its cost.
        seconds = max(earlier, round(time.monotonic() - started, 1))
        record = {"name": stage.name, "fingerprint": fingerprint, "seconds": seconds}
        workers.by_leader(lambda: write_json(self._record(stage), record))

    def _record(self, stage: Stage) -> Path:
        return self.workdir / "stages" / f"{stage.number}.json"

    def _fault(self, stage: Stage) -> str | None:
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
