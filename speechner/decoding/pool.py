"""A search over many clips, in several processes."""

import gc
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from typing import Self

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import Transcript
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.search import Search, WeightedSearch
from speechner.decoding.settings import BeamSettings

_worker_search: Search


def _start_worker(search: Search) -> None:
    global _worker_search
    _worker_search = search
    # Freeing one of PyAV's objects inherited by a fork waits for threads that only the parent has.
    gc.freeze()


def _search(posteriors: Posteriors, count: int, settings: BeamSettings | None) -> list[Hypothesis]:
    return _worker_search.best(posteriors, count, settings)


class SearchPool:
    """Gives the same results in the same order as one process would. Use it in a `with` block.

    A greedy search is quicker than sending its input to another process, so it always runs in this one.
    """

    def __init__(self, search: Search, jobs: int = 1, start_method: str | None = None) -> None:
        self.search = search
        self._jobs = jobs
        self._executor = (
            ProcessPoolExecutor(jobs, multiprocessing.get_context(start_method), _start_worker, (search,))
            if jobs > 1 and isinstance(search, WeightedSearch)
            else None
        )

    def __call__(self, clips: Sequence[Posteriors], settings: BeamSettings | None = None) -> list[Transcript]:
        return [found[0].transcript for found in self.best(clips, 1, settings)]

    def best(
        self, clips: Sequence[Posteriors], count: int, settings: BeamSettings | None = None
    ) -> list[list[Hypothesis]]:
        if self._executor is None or len(clips) < 2:
            return [self.search.best(clip, count, settings) for clip in clips]
        share = max(1, len(clips) // (4 * self._jobs))
        return list(self._executor.map(_search, clips, repeat(count), repeat(settings), chunksize=share))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
