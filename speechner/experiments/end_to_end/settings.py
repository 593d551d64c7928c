"""The settings of the `end-to-end` recipe."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from speechner.experiments.speech.settings import SpeechSettings
from speechner.settings import Settings

Split = Literal["train", "dev", "test"]


class DataSettings(Settings):
    # At most this many labelled sentences are used. The default is all of them.
    labelled_sentences: PositiveInt | None = None
    # The share of them that goes to dev, and again to test.
    held_out_share: float = Field(default=0.025, gt=0, lt=0.5)
    # How many copies of each have other names in them.
    swapped_copies: NonNegativeInt = 2
    # The most plain sentences that the tagger labels from each source.
    plain_sources: dict[str, NonNegativeInt]
    # How often an epoch draws a plain sentence, if the tagger found an entity in it and if not.
    plain_weights: tuple[NonNegativeFloat, NonNegativeFloat]
    # The speech of each split, and espeak-ng's voice variants for it.
    hours: dict[Split, NonNegativeFloat]
    voices: dict[Split, tuple[str, ...]]


class EndToEndSettings(SpeechSettings):
    data: DataSettings
    # Rarer n-grams are pruned from the language models.
    lm_min_count: PositiveInt = 3
