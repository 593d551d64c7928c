"""The chunks of speech that a network learns from, and the order in which it sees them."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from speechner.recognisers.kaldi.features import SUBSAMPLING
from speechner.recognisers.kaldi.network import context
from speechner.recognisers.kaldi.settings import NetworkSettings
from speechner.recognisers.kaldi.workspace import Workspace

# Each run of the trainer pays for its start, and is lost if it is stopped.
_MAX_CHUNKS_PER_RUN = 3000


class Iteration(NamedTuple):
    """`shares` has a list of chunks for each of the models that learn side by side."""

    epoch: int
    shares: list[list[str]]

    @property
    def frame_shift(self) -> int:
        """Each epoch starts from another input frame in three, which makes the same chunks new."""
        return (self.epoch + 1) % SUBSAMPLING - 1


def chunking(network: NetworkSettings) -> str:
    """The options that cut clips into chunks. A chunk has one more frame on each side, to be shifted by."""
    margin = context(network) + 1
    return (
        f"--num-frames=150,120,90,60,30 --frame-subsampling-factor={SUBSAMPLING} --compress=true "
        f"--left-context={margin} --right-context={margin}"
    )


def listed_chunks(folder: Workspace, shards: Sequence[str]) -> list[str]:
    """The lines of each `SHARD.scp`, which say where a chunk lies."""
    return [line for shard in shards for line in folder.lines(f"{shard}.scp")]


def iterations_per_epoch(chunks: Sequence[str], parallel: int = 1) -> int:
    return math.ceil(len(chunks) / (_MAX_CHUNKS_PER_RUN * parallel))


def iterations(chunks: Sequence[str], epochs: int, seed: int, parallel: int = 1) -> Iterator[Iteration]:
    count = iterations_per_epoch(chunks, parallel)
    for epoch in range(epochs):
        order = random.Random(f"{seed} {epoch}").sample(chunks, len(chunks))
        for part in (order[first::count] for first in range(count)):
            yield Iteration(epoch, [part[first::parallel] for first in range(min(parallel, len(part)))])
