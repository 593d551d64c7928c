"""Trainings in processes of their own. On a CPU, a small model gains little from a second thread."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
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


def run_side_by_side(jobs: Mapping[str, Callable[[], None]], experiment: Experiment) -> None:
    """Run the jobs in parallel if cores are spare, each logging under its name. An error stops them all."""
    processes = min(experiment.jobs, len(jobs))
    if processes < 2 or not has_spare_cores(experiment):
        for name, job in jobs.items():
            log.info("training %s", name)
            job()
        return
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
                for done in as_completed([pool.submit(_run, *item) for item in jobs.items()]):
                    done.result()
            except BaseException:
                for process in set(multiprocessing.active_children()) - earlier_children:
                    process.terminate()
                raise
    except BrokenProcessPool as error:
        raise SpeechnerError("a process was killed, perhaps for lack of memory: lower --jobs") from error
    # This is skipped after an error, since a killed process may still hold the queue's lock.
    listener.stop()


class _LogRelay(logging.Handler):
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
