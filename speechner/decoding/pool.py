"""Beam search over many clips, in several processes."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from typing import Self

from speechner.annotation.transcript import Transcript
from speechner.decoding.beam import BeamSearch, BeamSettings
from speechner.decoding.posteriors import Posteriors

_worker_search: BeamSearch


def _start_worker(search: BeamSearch) -> None:
    global _worker_search
    _worker_search = search


def _search(posteriors: Posteriors, settings: BeamSettings | None) -> Transcript:
    return _worker_search(posteriors, settings)


class SearchPool:
    """Gives the same results in the same order as one process would. Use it in a `with` block."""

    def __init__(self, search: BeamSearch, jobs: int = 1, start_method: str | None = None) -> None:
        self.search = search
        self._jobs = jobs
        self._executor = (
            ProcessPoolExecutor(jobs, multiprocessing.get_context(start_method), _start_worker, (search,))
            if jobs > 1
            else None
        )

    def __call__(self, clips: Sequence[Posteriors], settings: BeamSettings | None = None) -> list[Transcript]:
        if self._executor is None or len(clips) < 2:
            return [self.search(clip, settings) for clip in clips]
        share = max(1, len(clips) // (4 * self._jobs))
        return list(self._executor.map(_search, clips, repeat(settings), chunksize=share))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
