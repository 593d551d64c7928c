"""Greedy search: the likeliest unit in each frame."""

from dataclasses import dataclass

from speechner.annotation.hypothesis import Hypothesis
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.search import Search
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import Units


@dataclass(frozen=True)
class GreedySearch(Search):
    units: Units

    def best(
        self, posteriors: Posteriors, count: int, settings: BeamSettings | None = None
    ) -> list[Hypothesis]:
        """One hypothesis, whatever the `count`."""
        units = posteriors.units or self.units
        return [Hypothesis(units.decode(posteriors.emissions(posteriors.best_path())))]
