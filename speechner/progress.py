"""Progress bars on standard error, drawn only on a terminal."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from speechner import workers


@contextmanager
def progress_bar(description: str, total: float | None, done: float = 0) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar by an amount."""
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
