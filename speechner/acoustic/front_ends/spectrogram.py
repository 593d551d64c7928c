"""The front end of DeepSpeech2: a log spectrogram, which the head's convolutions read."""

import numpy as np
import torch

from speechner.acoustic.features import HOP_SECONDS, band_count, compute_features, frame_count
from speechner.acoustic.front_ends.front_end import CPU, FrontEnd
from speechner.acoustic.settings import EncoderSettings


class Spectrogram(FrontEnd):
    kind = "deepspeech2"
    needs_convolutions = True

    @classmethod
    def accepts(cls, encoder: EncoderSettings | None) -> bool:
        return encoder is None

    @property
    def width(self) -> int:
        return band_count(self.features)

    @property
    def frame_seconds(self) -> float:
        return HOP_SECONDS

    def frame_count(self, samples: int) -> int:
        return frame_count(samples, self.features)

    def inputs(self, samples: np.ndarray, device: torch.device = CPU) -> torch.Tensor:
        return compute_features(samples, self.features)
