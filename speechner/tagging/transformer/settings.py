"""Settings of the transformer tagger."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from speechner.settings import Settings
from speechner.training.settings import LoopSettings


class TransformerTraining(LoopSettings):
    epochs: PositiveInt = 10
    learning_rate: PositiveFloat = 7e-4
    warmup_share: float = Field(default=0.06, ge=0, lt=1)
    max_gradient_norm: PositiveFloat = 1.0
    batch_subwords: PositiveInt = 1024
    # The share of the partly annotated lines that each epoch draws.
    partial_share: float = Field(default=1.0, ge=0, le=1)
    # The share of the lines whose persons and towns get the names of other lines, in each epoch.
    swapped_share: float | None = Field(default=None, ge=0, le=1)
    # The share of the learning rate for what a tagger inherits, but for its output layers. A tenth if unset.
    inherited_rate: float | None = Field(default=None, gt=0, le=1)
    # How many of the encoder's lowest layers stay as they are, which spares their gradients.
    frozen_layers: PositiveInt | None = None


# For a tagger that starts from another, and has perhaps a few corrected recordings to learn from.
ADAPTING = {"replay": 1000, "training": {"epochs": 12, "learning_rate": 2e-3, "batch_subwords": 256}}


class TransformerSettings(Settings):
    # A Hugging Face name or a folder, of the XLM-R, RoBERTa or CamemBERT architecture.
    encoder: str = "FacebookAI/xlm-roberta-base"
    rank: PositiveInt = 32
    head_width: PositiveInt = 256
    dropout: float = Field(default=0.1, ge=0, lt=1)
    # Whether to learn each sentence in lower case, without punctuation and in spoken form too.
    restyle: bool = True
    # For tagging, once trained. `mixed-int8` is smaller and faster than `float32`, and about as accurate.
    # `int8` rounds every channel alike, which costs about 2 points of SER.
    precision_on_cpu: Literal["mixed-int8", "int8", "float32"] = "float32"
    # When it starts from another tagger: on how many everyday sentences it learns to keep that one's trees.
    replay: NonNegativeInt | None = None
    # With replay: whether only new units of the `heads` learn, or `all`. If unset, the data's size decides.
    adapt: Literal["heads", "all"] | None = None
    training: TransformerTraining = TransformerTraining()
