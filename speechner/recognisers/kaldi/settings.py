"""The settings of the chain recogniser. The defaults are meant for an hour or so of speech, on a CPU."""

from typing import Annotated

from pydantic import Field, FilePath, NonNegativeInt, PositiveFloat, PositiveInt

from speechner.settings import Settings


class GmmSettings(Settings):
    """`iterations` holds for the monophone model and for the triphone one, and the sizes for the latter."""

    iterations: int = Field(default=12, ge=2)
    leaves: PositiveInt = 400
    gaussians: PositiveInt = 3000


class NetworkSettings(Settings):
    """A factorised TDNN. Each of its `layers` narrows from `width` to `bottleneck`, and widens again."""

    leaves: PositiveInt = 300
    layers: PositiveInt = 6
    width: int = Field(default=256, ge=16)
    bottleneck: int = Field(default=64, ge=8)
    # The largest share of the mel bands that training masks.
    frequency_mask: float = Field(default=0.2, ge=0, lt=1)
    weight_decay: float = Field(default=0.03, ge=0)


class Schedule(Settings):
    """The rate falls geometrically to a tenth. `parallel` models learn side by side, and are averaged."""

    epochs: PositiveInt = 15
    learning_rate: PositiveFloat = 0.003
    batch_size: PositiveInt = 32
    parallel: PositiveInt = 1


class SmbrSettings(Settings):
    """With no epoch, sMBR is left out. It learns from a sample of about `clips`, or else from them all."""

    epochs: NonNegativeInt = 2
    clips: PositiveInt | None = None
    learning_rate: PositiveFloat = 1e-5
    batch_size: PositiveInt = 32


class SearchSettings(Settings):
    """`lm_weight` and `word_penalty` choose the path through the last lattice."""

    beam: PositiveFloat = 15.0
    lattice_beam: PositiveFloat = 8.0
    max_active: int = Field(default=7000, gt=200)
    lm_weight: PositiveFloat = 1.0
    word_penalty: float = 0.0


class ChainSettings(Settings):
    max_words: PositiveInt = 160_000
    # Training hears each clip as it is, and at each of these speeds.
    speeds: tuple[Annotated[float, Field(ge=0.5, le=2)], ...] = (0.9, 1.1)
    gmm: GmmSettings = GmmSettings()
    network: NetworkSettings = NetworkSettings()
    chain: Schedule = Schedule()
    smbr: SmbrSettings = SmbrSettings()
    search: SearchSettings = SearchSettings()
    seed: NonNegativeInt = 0


class KaldiSettings(ChainSettings):
    """The table `kaldi` of a speech recipe. The first of `lms` decodes, and the others rescore in turn."""

    train: bool = False
    lexicon: FilePath | None = None
    lms: tuple[str, ...] = Field(default=("2gram", "3gram", "4gram"), min_length=1)
