"""Settings of the boosting labeller."""

from pydantic import Field, PositiveInt

from speechner.settings import Settings

KIND = "boosting"


class BoostingSettings(Settings):
    """`iterations`, `depth` and the window of `words` are the paper's for MEDIA."""

    iterations: PositiveInt = 3500
    depth: int = Field(default=3, ge=1, le=6)
    words: int = Field(default=20, ge=1, le=101)
    # Each tree's votes are scaled by this.
    shrinkage: float = Field(default=0.6, gt=0, le=1)
    # A tree's questions are chosen on this many words, drawn by weight. Its votes come from all words.
    sample: PositiveInt = 6000
    # Not in the paper: a word's shape and ending.
    spelling: bool = True
    seed: int = Field(default=0, ge=0, lt=2**32)
