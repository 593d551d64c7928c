"""Trainings in processes of their own. On a CPU, a small model gains little from a second thread."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from itertools import takewhile
from logging.handlers import QueueHandler, QueueListener
from typing import Any

import torch

from speechner import workers
from speechner.cores import available_cores
from speechner.errors import SpeechnerError
from speechner.experiments.experiment import Experiment
from speechner.training.device import choose_device

log = logging.getLogger(__name__)
_package_log = logging.getLogger("speechner")


def has_spare_cores(experiment: Experiment) -> bool:
    return experiment.jobs > 1 and workers.count() == 1 and choose_device(experiment.device).type == "cpu"


@contextmanager
def in_background(plan: Callable[[], Iterable[Callable[[], None]]]) -> Iterator[None]:
    """Run the jobs of `plan` in turn on one core, at a low priority. Leaving waits for the one at hand.

    A fault is not reported, since the caller meets it again when it runs the jobs that are left.
    """
    context, threads = multiprocessing.get_context("spawn"), torch.get_num_threads()
    enough = context.Event()
    process = context.Process(target=_run_quietly, args=[plan, enough], daemon=True)
    process.start()
    torch.set_num_threads(max(1, threads - 1))
    try:
        yield
        enough.set()
        process.join()
    finally:
        process.terminate()
        torch.set_num_threads(threads)


def _run_quietly(plan: Callable[[], Iterable[Callable[[], None]]], enough: Any) -> None:
    _start_process(None, logging.CRITICAL, 1)
    if hasattr(os, "nice"):
        os.nice(19)
    with suppress(SpeechnerError, OSError, KeyboardInterrupt):
        for job in takewhile(lambda _: not enough.is_set(), plan()):
            job()


def run_side_by_side(jobs: Mapping[str, Callable[[], None]], experiment: Experiment) -> None:
    """Each job's name starts its lines in the log. The first fault stops them all."""
    processes = min(experiment.jobs, len(jobs))
    if processes < 2 or not has_spare_cores(experiment):
        for name, job in jobs.items():
            log.info("training %s", name)
            job()
        return
    context = multiprocessing.get_context("spawn")
    listener = QueueListener(context.Queue(), _Relay())
    start = (listener.queue, _package_log.getEffectiveLevel(), max(1, available_cores() // processes))
    others = set(multiprocessing.active_children())
    listener.start()
    try:
        with ProcessPoolExecutor(processes, context, _start_process, start) as pool:
            try:
                for done in as_completed([pool.submit(_run, *item) for item in jobs.items()]):
                    done.result()
            except BaseException:
                for process in set(multiprocessing.active_children()) - others:
                    process.terminate()
                raise
    except BrokenProcessPool as error:
        raise SpeechnerError("a process was killed, perhaps for lack of memory: lower --jobs") from error
    # After a fault, a killed process may hold the queue's lock.
    listener.stop()


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _package_log.handle(record)


def _start_process(queue: Any, level: int, threads: int) -> None:
    torch.set_num_threads(threads)
    # It is no worker of torchrun, even if its parent is.
    os.environ.pop("MASTER_ADDR", None)
    _package_log.handlers = [QueueHandler(queue)]
    _package_log.setLevel(level)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An orphan would keep its checkpoints locked against the run that resumes."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(name: str, job: Callable[[], None]) -> None:
    _package_log.handlers[0].setFormatter(logging.Formatter(f"{name}: %(message)s"))
    job()
