"""Settings of the window networks."""

from typing import Literal, get_args

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from speechner.settings import Settings
from speechner.training.settings import LoopSettings

KIND = "window"
NetworkName = Literal[
    "mlp-softmax",
    "mlp-crf",
    "elman",
    "jordan",
    "ejordan",
    "bi-jordan",
    "bi-ejordan",
    "bigru-crf",
    "bi-ejordan-crf",
]
NETWORK_NAMES = get_args(NetworkName)


class WindowTraining(LoopSettings):
    epochs: PositiveInt = 30
    learning_rate: PositiveFloat = 4e-3
    warmup_share: float = Field(default=0.05, ge=0, lt=1)
    batch_words: PositiveInt = 1024


class WindowSettings(Settings):
    """The sizes are the paper's for MEDIA."""

    words: int = Field(default=7, ge=1, le=101)
    embedding: PositiveInt = 200
    hidden: PositiveInt = 200
    # How many earlier labels a Jordan network is fed.
    history: int = Field(default=1, ge=1, le=20)
    dropout: float = Field(default=0.3, ge=0, lt=1)
    # Not in the paper: a word's shape and ending, without which nothing marks an unknown name.
    spelling: bool = True
    training: WindowTraining = WindowTraining()

    @field_validator("words")
    @classmethod
    def _centred(cls, words: int) -> int:
        if not words % 2:
            raise ValueError("a window is centred on its word, so its size is odd")
        return words


class NetworkChoice(WindowSettings):
    network: NetworkName
