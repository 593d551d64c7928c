"""Settings of the BiLSTM-CRF labeller."""

from pydantic import Field, PositiveFloat, PositiveInt

from speechner.settings import Settings
from speechner.training.settings import LoopSettings

KIND = "bilstm-crf"


class BilstmTraining(LoopSettings):
    epochs: PositiveInt = 20
    learning_rate: PositiveFloat = 3e-3
    warmup_share: float = Field(default=0.05, ge=0, lt=1)
    batch_words: PositiveInt = 512


class BilstmSettings(Settings):
    """The paper gives `layers` and `width`. The other sizes are those of Ma and Hovy (2016)."""

    layers: PositiveInt = 2
    width: PositiveInt = 200
    word_size: PositiveInt = 100
    character_size: PositiveInt = 30
    filters: PositiveInt = 30
    tag_size: PositiveInt = 30
    dropout: float = Field(default=0.33, ge=0, lt=1)
    training: BilstmTraining = BilstmTraining()
