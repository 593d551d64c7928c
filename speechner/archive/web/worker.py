"""The one thread that runs the model, which is loaded when it is first needed and then stays loaded."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from enum import IntEnum
from functools import cache
from itertools import count
from queue import PriorityQueue
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from speechner.systems.system import System

Result = TypeVar("Result")


class Priority(IntEnum):
    """Whoever waits for an answer goes before the rest of a large folder."""

    ANSWER = 0
    UPLOAD = 1
    FOLDER = 2


class Worker:
    """Runs tasks one at a time. If `open_system` fails, the task fails and the next one tries again."""

    def __init__(self, open_system: Callable[[], System]) -> None:
        self.system = cache(open_system)
        self._tasks: PriorityQueue[tuple[int, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._order = count()
        # A daemon, so that Ctrl-C does not wait for the end of a long recording.
        threading.Thread(target=self._run, name="model", daemon=True).start()

    def submit(self, task: Callable[[], Result], priority: Priority) -> Future[Result]:
        """Queue a task, which alone may call `system`."""
        future: Future[Result] = Future()
        self._tasks.put((priority, next(self._order), task, future))
        return future

    def _run(self) -> None:
        while True:
            _, _, task, future = self._tasks.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except Exception as error:
                    future.set_exception(error)
