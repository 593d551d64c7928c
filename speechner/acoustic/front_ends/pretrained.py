"""Front ends that put a pretrained encoder, frozen or fine-tuned, in the place of the spectrogram."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from speechner.acoustic.encoder import HOP, Encoder, encoder_config, encoder_width
from speechner.acoustic.features import padded_waveform, waveform_length
from speechner.acoustic.front_ends.front_end import CPU, FrontEnd
from speechner.acoustic.settings import EncoderSettings, FeatureSettings
from speechner.audio.reading import SAMPLE_RATE
from speechner.training.device import autocast, choose_precision


class _PretrainedEncoder(FrontEnd):
    kind = "pretrained"
    encoder: EncoderSettings

    def __init__(
        self, features: FeatureSettings, encoder: EncoderSettings, saved: Mapping[str, Any] | None = None
    ) -> None:
        # The model folder may be opened from another working directory.
        if (folder := Path(encoder.name)).is_dir():
            encoder = encoder.model_copy(update={"name": str(folder.resolve())})
        super().__init__(features, encoder, saved)

    @cached_property
    def _config(self) -> Mapping[str, Any]:
        return self.saved["encoder_config"] if self.saved else encoder_config(self.encoder)

    @property
    def _frame_samples(self) -> int:
        return self.encoder.stride * HOP

    @property
    def width(self) -> int:
        return encoder_width(self._config)

    @property
    def frame_seconds(self) -> float:
        return self._frame_samples / SAMPLE_RATE

    def frame_count(self, samples: int) -> int:
        return waveform_length(samples, self.features) // self._frame_samples

    def description(self) -> dict[str, Any]:
        return super().description() | {"encoder": self.encoder.model_dump(), "encoder_config": self._config}


class FineTunedEncoder(_PretrainedEncoder):
    """The encoder is part of the network, which therefore reads samples."""

    gives_frames = False

    @classmethod
    def accepts(cls, encoder: EncoderSettings | None) -> bool:
        return encoder is not None and not encoder.frozen

    def inputs(self, samples: np.ndarray, device: torch.device = CPU) -> Tensor:
        return padded_waveform(samples, self.features)[:, None]

    def trainable_encoder(self) -> Encoder:
        return Encoder(self.encoder, self._config, published=self.saved is None)


class FrozenEncoder(_PretrainedEncoder):
    """The encoder stays out of the network and of the model folder, which only names it."""

    @classmethod
    def accepts(cls, encoder: EncoderSettings | None) -> bool:
        return encoder is not None and encoder.frozen

    def cache_key(self) -> list[Any]:
        return [self.encoder.model_dump(include={"name", "layers", "stride"}), self.features.padding_seconds]

    def inputs(self, samples: np.ndarray, device: torch.device = CPU) -> Tensor:
        return self._encode(padded_waveform(samples, self.features), device)

    def joined_inputs(self, clips: Sequence[np.ndarray], device: torch.device = CPU) -> list[Tensor]:
        step = self._frame_samples
        waveforms = [padded_waveform(samples, self.features) for samples in clips]
        whole_frames = [pad(waveform, (0, -len(waveform) % step)) for waveform in waveforms]
        states = self._encode(torch.cat(whole_frames), device)
        parts = states.split([len(waveform) // step for waveform in whole_frames])
        return [part[: len(waveform) // step] for part, waveform in zip(parts, waveforms, strict=True)]

    @cached_property
    def _layers(self) -> Encoder:
        # Loading draws random numbers, and may happen in the middle of a seeded run.
        with torch.random.fork_rng([]):
            return Encoder(self.encoder, self._config, published=True).eval()

    @torch.no_grad()
    def _encode(self, waveform: Tensor, device: torch.device) -> Tensor:
        with autocast(device, choose_precision("auto", device)):
            states = self._layers.to(device)(waveform.to(device))
        # The cache holds 16-bit numbers, and decoding must read the same ones as training did.
        return states.half().float().cpu()
