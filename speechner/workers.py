"""The processes that `torchrun` starts. Without it there is one, and nothing here imports torch."""

import atexit
import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from speechner.errors import SpeechnerError

# The other workers may wait this long while the leader alone trains the text taggers.
_TIMEOUT = timedelta(days=7)
_alone = ContextVar("alone", default=False)

Item = TypeVar("Item")
Result = TypeVar("Result")


def world_size() -> int:
    """How many processes torchrun started."""
    return int(os.environ.get("WORLD_SIZE", 1)) if "MASTER_ADDR" in os.environ else 1


def count() -> int:
    """How many workers share the current work: all of them, or 1 inside `by_leader`."""
    return 1 if _alone.get() else world_size()


def local_count() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))


def rank() -> int:
    """0 for the leader, which alone logs and writes files."""
    return int(os.environ["RANK"]) if count() > 1 else 0


def local_rank() -> int:
    """The worker's number on its own machine, which is that of its GPU."""
    return int(os.environ.get("LOCAL_RANK", 0))


@cache
def _distributed() -> Any:
    """`torch.distributed`, once this process has joined the others."""
    import torch.distributed

    torch.distributed.init_process_group("gloo", timeout=_TIMEOUT)
    atexit.register(_leave)
    return torch.distributed


def _leave() -> None:
    """End the groups' threads now. One that frees a tensor while Python shuts down aborts the process.

    A group's threads end only with the last reference to it, which `destroy_process_group` does not ensure.
    """
    # Networks go first: were one the last to hold a group, it would wait for its threads with the GIL held.
    gc.collect()
    _distributed().destroy_process_group()
    group_for.cache_clear()
    _group_for_results.cache_clear()


@cache
def group_for(device_type: str) -> Any:
    """The process group that exchanges tensors of this kind of device."""
    return _distributed().new_group(backend="nccl" if device_type == "cuda" else "gloo")


@cache
def _group_for_results() -> Any:
    """The default group will not do, as torch keeps it for ever in some of its functions' defaults."""
    return _distributed().new_group(backend="gloo", timeout=_TIMEOUT)


def _gather(work: Callable[[], Result]) -> list[Result]:
    """Every worker's result. An error in one is raised in all, so that none is left waiting."""
    outcome: Result | Exception
    try:
        outcome = work()
    except (SpeechnerError, OSError) as error:
        outcome = error
    outcomes: list[Any] = [None] * count()
    _distributed().all_gather_object(outcomes, outcome, group=_group_for_results())
    for item in outcomes:
        if isinstance(item, Exception):
            raise item
    return outcomes


def by_leader(work: Callable[[], Result]) -> Result:
    """The leader works as if it were alone, and all get its result."""
    if count() == 1:
        return work()

    def own_part() -> Any:
        if rank():
            return None
        token = _alone.set(True)
        try:
            return work()
        finally:
            _alone.reset(token)

    return _gather(own_part)[0]


def in_shares(items: Sequence[Item], work: Callable[[Sequence[Item]], Iterable[Result]]) -> Iterable[Result]:
    """`work` gives a result per item. Each worker does a share, and all get every result, in order."""
    if count() == 1:
        return work(items)
    shares = _gather(lambda: list(work(items[rank() :: count()])))
    return [shares[index % len(shares)][index // len(shares)] for index in range(len(items))]


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Lock `folder` in the name of all workers."""
    # Every command imports this module, and filelock is slow to load.
    from speechner.storage.locks import exclusive

    with ExitStack() as stack:
        by_leader(lambda: stack.enter_context(exclusive(folder)))
        yield
