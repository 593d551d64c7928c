"""A network's output for one clip, and the times and confidences of a path through it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from speechner.decoding.units import BLANK, Emission, Units


@dataclass(frozen=True, eq=False)
class Posteriors:
    """`log_probs` is (frames, units). The first frame comes `lead` seconds before the clip, in padding.

    A model whose units differ from clip to clip gives them as `units`, in place of those of the search.
    """

    log_probs: np.ndarray
    frame_seconds: float = 0.02
    lead: float = 0.0
    duration: float = math.inf
    units: Units | None = None

    def emissions(self, path: Sequence[int]) -> list[Emission]:
        """Collapse a unit per frame into timed units."""
        result = []
        first = 0
        for unit, run in groupby(path):
            stop = first + sum(1 for _ in run)
            if unit != BLANK:
                probability = math.exp(self.log_probs[first:stop, unit].max())
                result.append(Emission(unit, self._time(first), self._time(stop), min(probability, 1.0)))
            first = stop
        return result

    def emissions_at(self, heard: Sequence[tuple[int | None, int]]) -> list[Emission | None]:
        """Time each (unit, frame): it lasts from that frame while it is the likeliest. None is passed on."""
        path = self.best_path() if heard else []
        result: list[Emission | None] = []
        limit = len(path)
        for unit, first in reversed(heard):
            if unit is None:
                result.append(None)
                continue
            stop, peak = first + 1, self.log_probs.item(first, unit)
            while stop < limit and path[stop] == unit:
                stop, peak = stop + 1, max(peak, self.log_probs.item(stop, unit))
            result.append(Emission(unit, self._time(first), self._time(stop), min(math.exp(peak), 1.0)))
            limit = first
        return result[::-1]

    def _time(self, frame: int) -> float:
        return min(max(frame * self.frame_seconds - self.lead, 0.0), self.duration)

    def best_path(self) -> list[int]:
        return self.log_probs.argmax(axis=1).tolist()

    def best_path_spelling(self, units: Sequence[int]) -> list[int]:
        """The likeliest unit per frame among the paths that collapse to `units` (Viterbi)."""
        frames = len(self.log_probs)
        if not units:
            return [BLANK] * frames
        states = np.full(2 * len(units) + 1, BLANK)
        states[1::2] = units
        may_skip = np.zeros(len(states), bool)
        may_skip[3::2] = states[3::2] != states[1:-2:2]
        # The floor keeps a path open through a unit of probability zero, as in the search.
        emitted = np.maximum(self.log_probs[:, states], -100.0)
        scores = np.full(len(states), -np.inf)
        scores[:2] = emitted[0, :2]
        steps = np.zeros((frames, len(states)), np.int8)
        options = np.full((3, len(states)), -np.inf)
        for frame in range(1, frames):
            options[0], options[1, 1:] = scores, scores[:-1]
            options[2, 2:] = np.where(may_skip[2:], scores[:-2], -np.inf)
            steps[frame] = options.argmax(axis=0)
            scores = options.max(axis=0) + emitted[frame]
        state = len(states) - 1 - int(scores[-2] > scores[-1])
        path = []
        for frame in reversed(range(frames)):
            path.append(int(states[state]))
            state -= int(steps[frame, state])
        return path[::-1]
