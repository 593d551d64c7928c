"""What the search asks of a transducer, whichever library runs it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from speechner.audio.reading import SAMPLE_RATE
from speechner.recognisers.parakeet.features import HOP
from speechner.recognisers.parakeet.vocabulary import Vocabulary
from speechner.storage.text import read_json


class Transducer(ABC):
    """A token-and-duration transducer: each step predicts a piece or the blank, and how many frames to skip.

    `batch_seconds` is how much audio the encoder should be given at once.
    """

    batch_seconds: float

    def __init__(self, folder: Path) -> None:
        config = read_json(folder / "config.json")
        self.vocabulary = Vocabulary(folder / "tokenizer.json", config["vocab_size"])
        self.blank: int = config["blank_token_id"]
        self.durations = np.array(config["durations"])
        self.max_pieces_per_frame: int = config["max_symbols_per_step"]
        self.state_width: int = 2 * config["num_decoder_layers"] * config["decoder_hidden_size"]
        self.bands: int = config["encoder_config"]["num_mel_bins"]
        self.frame_seconds: float = config["encoder_config"]["subsampling_factor"] * HOP / SAMPLE_RATE

    @abstractmethod
    def encode(self, features: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The frames of each spectrogram. They do not depend on the others in the batch."""

    @abstractmethod
    def predict(self, pieces: np.ndarray, states: np.ndarray) -> Sequence[np.ndarray]:
        """The prediction network's outputs and its next states, once each row has read its piece."""

    @abstractmethod
    def join(self, summed: np.ndarray) -> Sequence[np.ndarray]:
        """From frames plus predictions to the log-probabilities of the pieces and of the durations."""
