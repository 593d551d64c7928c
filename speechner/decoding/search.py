"""The interface that the greedy search and both beam searches share."""

from abc import ABC, abstractmethod
from pathlib import Path

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import Transcript
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import Units


class Search(ABC):
    """Turns the posteriors of one clip into transcripts that are spelled with `units`."""

    units: Units

    @abstractmethod
    def best(
        self, posteriors: Posteriors, count: int, settings: BeamSettings | None = None
    ) -> list[Hypothesis]:
        """From one to `count` distinct hypotheses, the best first.

        `settings` replaces the search's own weights for this call. A search with no weights ignores it.
        """

    def __call__(self, posteriors: Posteriors, settings: BeamSettings | None = None) -> Transcript:
        """The transcript of the best hypothesis."""
        return self.best(posteriors, 1, settings)[0].transcript


class WeightedSearch(Search):
    """A beam search. Its `settings` weigh the language model at `lm_path`, and can be tuned and saved."""

    lm_path: Path | None
    settings: BeamSettings
