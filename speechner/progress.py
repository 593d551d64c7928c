"""Progress bars on standard error, drawn only on a terminal."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from speechner import workers

# Takes the description, the amount that is done, and the total if it is known.
Listener = Callable[[str, float, float | None], None]
_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """For the block, this thread's progress goes to `listener` and no bar is drawn."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def progress_bar(description: str, total: float | None, done: float = 0) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar by an amount."""
    if listener := _listener.get():

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            listener(description, done, total)

        yield advance
        return
    # Processes share a terminal, and only the first one draws.
    if not sys.stderr.isatty() or workers.local_rank() or multiprocessing.parent_process():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total, completed=round(done))
        yield lambda amount: bar.advance(task, amount)


def in_words(seconds: float) -> str:
    """A rough duration, such as `12 minutes`."""
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(2, seconds):.0f} seconds"
