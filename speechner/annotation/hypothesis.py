"""One entry of an n-best list."""

from typing import NamedTuple

from speechner.annotation.transcript import Transcript


class Hypothesis(NamedTuple):
    """`score` is the search's, a natural logarithm. `probability` is the share among all that it kept."""

    transcript: Transcript
    score: float = 0.0
    probability: float = 1.0
