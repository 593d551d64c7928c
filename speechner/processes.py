"""Sharing plain work out among the cores."""

import gc
import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import TypeVar

from speechner.errors import SpeechnerError

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_processes(work: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """As `map`, in `jobs` processes, with only a few items in memory at once.

    A spawned process would run the user's script again, so a system that cannot fork uses this process alone.
    """
    rest = iter(items)
    first = list(islice(rest, jobs))
    if len(first) < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from map(work, chain(first, rest))
        return
    pool = ProcessPoolExecutor(len(first), multiprocessing.get_context("fork"), _start_fork)
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(first, rest):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise SpeechnerError("a process was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def end_with_parent() -> None:
    """Call it in a child process. An orphan would keep its folder locked against the run that resumes."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _start_fork() -> None:
    # Freeing one of PyAV's objects inherited by a fork waits for threads that only the parent has.
    gc.freeze()
    end_with_parent()
