"""Finding the speakers of a recording, a passage at a time, so that time grows linearly with its length.

Ward's method first cuts a passage's words into too many groups. These join the speakers of the earlier
passages. Then two steps alternate: words move to the group that fits them best, and the two most alike
groups merge. That stops once all the groups differ by more than chance would explain.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from speechner.speakers.assignment import assign
from speechner.speakers.measuring import Measures, unit_vectors
from speechner.speakers.spectra import sounds_like_telephone

_SECONDS_PER_GROUP = 2.0
_MAX_GROUPS = 24
# The mean embeddings of two groups of one voice are within DRIFT + NOISE / seconds + NOISE / other seconds,
# in squared distance and in units of the encoder's spread.
_DRIFT = 0.5
_NOISE = 1.2
# A telephone line makes all voices more alike.
_TELEPHONE_SCALE = 0.75
# Over hours, laughs and coughs would each become a speaker. So one needs this share of the speech, or
# this many seconds.
_LEAST_SHARE = 0.01
_ENOUGH_SECONDS = 5.0
# Words this far apart share no window, and mostly share a speaker. With this factor, the lower quartile of
# their distances gives the known spread of the default encoder.
_APART_SECONDS = 2.0
_SPREAD_PER_QUARTILE = 1.3


class Clustering:
    """`count` is the number of speakers, if it is known. Of past words, only their speakers are kept."""

    def __init__(self, spread: float | None, count: int | None = None) -> None:
        self._spread, self._count = spread, count
        self._speakers: Measures | None = None
        self._labels = np.zeros(0, int)

    def add(self, words: Measures, change_costs: np.ndarray, last: bool) -> None:
        """Take the next passage. `change_costs` are as for `assign`."""
        spread = self._spread = self._spread or _measured_spread(words)
        known = len(self._speakers or ())
        rows = self._speakers + words if self._speakers else words
        groups = np.concatenate([np.arange(known), known + self._first_groups(words)])
        while True:
            moved = assign(words, rows.summed_by(groups), change_costs, spread)
            moved = _renumbered(np.concatenate([groups[:known], moved]))
            groups = moved if moved.max() + 1 >= (self._count or 1) else groups
            if (pair := self._next_merge(rows.summed_by(groups), spread, last)) is None:
                break
            groups = _renumbered(np.where(groups == pair[0], pair[1], groups))
        self._speakers = rows.summed_by(groups)
        self._labels = np.concatenate([groups[self._labels], groups[known:]])

    @property
    def labels(self) -> list[int]:
        """The speaker of each word so far, as a number."""
        return self._labels.tolist()

    def _first_groups(self, words: Measures) -> np.ndarray:
        wanted = max(self._count or 1, min(int(words.seconds.sum() / _SECONDS_PER_GROUP), _MAX_GROUPS))
        if len(words) <= wanted:
            return np.arange(len(words))
        tree = linkage(words.embeddings / words.seconds[:, None], "ward")
        return _renumbered(fcluster(tree, wanted, "maxclust"))

    def _next_merge(self, groups: Measures, spread: float, last: bool) -> tuple[int, int] | None:
        if len(groups) <= (self._count or 1):
            return None
        centres, noises = unit_vectors(groups.embeddings), _NOISE / groups.seconds
        ratios = (2 - 2 * centres @ centres.T) / spread / (_DRIFT + noises + noises[:, None])
        by_telephone = sounds_like_telephone(groups.mean_cepstra)
        ratios[np.ix_(by_telephone, by_telephone)] /= _TELEPHONE_SCALE
        np.fill_diagonal(ratios, np.inf)
        one, other = divmod(int(ratios.argmin()), len(groups))
        if ratios[one, other] <= 1:
            return one, other
        # Until the end, a small group may be a speaker who has only begun.
        smallest = int(groups.seconds.argmin())
        if last and groups.seconds[smallest] < min(_ENOUGH_SECONDS, _LEAST_SHARE * groups.seconds.sum()):
            return smallest, int(ratios[smallest].argmin())
        return (one, other) if last and self._count else None


def _renumbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]


def _measured_spread(words: Measures) -> float:
    times, vectors = np.cumsum(words.seconds), unit_vectors(words.embeddings)
    later = np.searchsorted(times, times + _APART_SECONDS)
    later = later[later < len(words)]
    distances = np.square(vectors[: len(later)] - vectors[later]).sum(axis=1)
    return max(_SPREAD_PER_QUARTILE * float(np.quantile(distances, 0.25)), 1e-6) if len(later) else 1.0
