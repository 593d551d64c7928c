"""Telling the user about a download: its size, its progress and the time left."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from speechner.progress import progress_bar

log = logging.getLogger(__name__)

# A smaller download is over before its progress is of use.
_LOGGED_FROM_BYTES = 20_000_000


def size_in_words(size: int) -> str:
    """A number of bytes as `2.5 GB`, `151 MB` or `3 kB`."""
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{max(1, size / 1e3):.0f} kB"


@contextmanager
def download_progress(
    name: str, size: int | None, source: str = "Hugging Face"
) -> Iterator[Callable[[float], None]]:
    """Announce a download of `size` bytes, and yield a function that takes each count of bytes received.

    A terminal shows a bar. Elsewhere, each tenth of a large download gets a line in the log.
    """
    amount = size_in_words(size) if size else "size unknown"
    log.info("Downloading %s (%s) from %s; this happens once", name, amount, source)
    started, done = time.monotonic(), 0.0

    def log_tenths(count: float) -> None:
        nonlocal done
        before, done = done, done + count
        if size and size >= _LOGGED_FROM_BYTES and done < size and 10 * done // size > 10 * before // size:
            left = timedelta(seconds=round((time.monotonic() - started) * (size - done) / done))
            log.info("%s: %d%% of %s, about %s left", name, 100 * done / size, size_in_words(size), left)

    with progress_bar(name, size or None) as advance:
        yield advance if sys.stderr.isatty() else log_tenths
