"""Batches bounded by their padded size, whether in seconds or in words."""

from collections.abc import Sequence

import numpy as np

_JITTER = 0.1


def pack_by_size(
    sizes: Sequence[float], limit: float, random: np.random.Generator | None = None
) -> list[list[int]]:
    """Group indices so that count times longest stays within `limit`. A longer item makes a batch alone.

    With `random`, neighbours and order change from call to call, but the batch with the longest item
    comes first, so that a lack of memory shows at once.
    """
    keys = np.asarray(sizes, dtype=float)
    if random is not None:
        keys = keys * random.uniform(1 - _JITTER, 1 + _JITTER, len(keys))
    batches: list[list[int]] = []
    longest = 0.0
    for index in np.argsort(keys, kind="stable").tolist():
        longest = max(longest, sizes[index])
        if not batches or longest * (len(batches[-1]) + 1) > limit:
            batches.append([])
            longest = sizes[index]
        batches[-1].append(index)
    if random is None or not batches:
        return batches
    batches = [batches[index] for index in random.permutation(len(batches))]
    largest = max(range(len(batches)), key=lambda rank: max(sizes[index] for index in batches[rank]))
    return [batches.pop(largest), *batches]
