"""Trainings in processes of their own. On a CPU, a small model gains little from a second thread."""

import logging
import multiprocessing
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from logging.handlers import QueueHandler, QueueListener
from typing import Any

import torch

from speechner import workers
from speechner.cores import available_cores
from speechner.errors import SpeechnerError
from speechner.experiments.experiment import Experiment
from speechner.processes import end_with_parent
from speechner.training.device import choose_device

log = logging.getLogger(__name__)
_package_log = logging.getLogger("speechner")


def has_spare_cores(experiment: Experiment) -> bool:
    return experiment.jobs > 1 and workers.count() == 1 and choose_device(experiment.device).type == "cpu"


def run_side_by_side(
    jobs: Mapping[str, Callable[[], None]], experiment: Experiment, cpu_only: Collection[str] = ()
) -> None:
    """Run the jobs in parallel if cores are spare, each logging under its name. An error stops them all.

    With a GPU, those named in `cpu_only` run in parallel, while this process gives it the others in turn.
    """
    may_part = experiment.jobs > 1 and len(jobs) > 1 and workers.count() == 1
    apart = [name for name in jobs if may_part and (name in cpu_only or has_spare_cores(experiment))]
    here = {name: job for name, job in jobs.items() if name not in apart}
    if not apart:
        _run_in_turn(here, [])
        return
    processes = min(experiment.jobs, len(apart))
    context = multiprocessing.get_context("spawn")
    listener = QueueListener(context.Queue(), _LogRelay())
    start_arguments = (
        listener.queue,
        _package_log.getEffectiveLevel(),
        max(1, available_cores() // processes),
    )
    earlier_children = set(multiprocessing.active_children())
    listener.start()
    try:
        with ProcessPoolExecutor(processes, context, _start_process, start_arguments) as pool:
            try:
                started = [pool.submit(_run, name, jobs[name]) for name in apart]
                _run_in_turn(here, started)
                for done in as_completed(started):
                    done.result()
            except BaseException:
                for process in set(multiprocessing.active_children()) - earlier_children:
                    process.terminate()
                raise
    except BrokenProcessPool as error:
        raise SpeechnerError("a process was killed, perhaps for lack of memory: lower --jobs") from error
    # This is skipped after an error, since a killed process may still hold the queue's lock.
    listener.stop()


def _run_in_turn(jobs: Mapping[str, Callable[[], None]], others: Sequence[Future[None]]) -> None:
    """Stops early if one of `others` has failed."""
    for name, job in jobs.items():
        for done in filter(Future.done, others):
            done.result()
        log.info("training %s", name)
        job()


class _LogRelay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _package_log.handle(record)


def _start_process(queue: Any, level: int, threads: int) -> None:
    torch.set_num_threads(threads)
    # It is no worker of torchrun, even if its parent is.
    os.environ.pop("MASTER_ADDR", None)
    _package_log.handlers = [QueueHandler(queue)]
    _package_log.setLevel(level)
    end_with_parent()


def _run(name: str, job: Callable[[], None]) -> None:
    _package_log.handlers[0].setFormatter(logging.Formatter(f"{name}: %(message)s"))
    job()
