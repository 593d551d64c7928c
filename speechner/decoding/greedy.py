"""Greedy search: the likeliest unit in each frame."""

from dataclasses import dataclass

from speechner.annotation.transcript import Transcript
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import Units


@dataclass(frozen=True)
class GreedySearch:
    units: Units

    def __call__(self, posteriors: Posteriors) -> Transcript:
        return self.units.decode(posteriors.emissions(posteriors.best_path()))
