"""How much of the machine to use."""

import os

from speechner import workers

# Each process of the beam search holds the language model.
_MAX_DEFAULT_JOBS = 8


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def own_cores() -> int:
    """The workers that torchrun starts on a machine share its cores."""
    return max(1, available_cores() // workers.local_count())


def default_jobs() -> int:
    return min(own_cores(), _MAX_DEFAULT_JOBS)
