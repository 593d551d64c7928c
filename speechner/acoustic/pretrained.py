"""An acoustic model in which a pretrained encoder takes the place of the spectrogram and the convolutions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from speechner.acoustic.deepspeech2 import DeepSpeech2
from speechner.acoustic.encoder import HOP, Encoder, encoder_config, encoder_width
from speechner.acoustic.features import padded_waveform
from speechner.acoustic.model import AcousticModel, pad_features
from speechner.acoustic.settings import EncoderSettings, FeatureSettings, NetworkSettings
from speechner.audio.reading import SAMPLE_RATE
from speechner.decoding.units import Units
from speechner.training.device import choose_precision


class _FineTuned(DeepSpeech2):
    def __init__(self, settings: NetworkSettings, encoder: Encoder, width: int, units: int) -> None:
        super().__init__(settings, width, units, convolve=False)
        self.encoder = encoder

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """`features` are samples. A clip of no length, as a worker may get, still goes through."""
        sizes = [size or features.shape[1] for size in lengths.tolist()]
        states, frames = pad_features(
            [self.encoder(clip[:size, 0]) for clip, size in zip(features, sizes, strict=True)]
        )
        return super().forward(states, frames.to(lengths.device) * (lengths > 0))


class PretrainedModel(AcousticModel):
    """A frozen encoder stays out of the network and of the folder, which only names it."""

    kind = "pretrained"
    encoder: EncoderSettings

    def __init__(
        self,
        units: Units,
        features: FeatureSettings,
        architecture: NetworkSettings,
        encoder: EncoderSettings,
        config: Mapping[str, Any] | None = None,
    ) -> None:
        """Without `config` it starts from the publisher's weights. With it, the caller loads its own."""
        local = Path(encoder.name)
        self.encoder = (
            encoder.model_copy(update={"name": str(local.resolve())}) if local.is_dir() else encoder
        )
        self._is_new, self._config = config is None, config or encoder_config(encoder)
        super().__init__(units, features, architecture)

    def _new_network(self) -> DeepSpeech2:
        width, units = encoder_width(self._config), len(self.units)
        if self.encoder.frozen:
            return DeepSpeech2(self.architecture, width, units, convolve=False)
        return _FineTuned(self.architecture, Encoder(self.encoder, self._config, self._is_new), width, units)

    def _like(self, units: Units, architecture: NetworkSettings) -> PretrainedModel:
        return PretrainedModel(units, self.features, architecture, self.encoder, self._config)

    def _description(self) -> dict[str, Any]:
        return super()._description() | {"encoder": self.encoder.model_dump(), "encoder_config": self._config}

    @property
    def frame_seconds(self) -> float:
        return self.encoder.stride * HOP / SAMPLE_RATE

    @cached_property
    def _frozen(self) -> Encoder:
        # Loading draws random numbers, and may happen in the middle of a seeded run.
        with torch.random.fork_rng([]):
            return Encoder(self.encoder, self._config, published=True).eval()

    def inputs(self, samples: np.ndarray) -> Tensor:
        waveform = padded_waveform(samples, self.features)
        return self._encoded(waveform) if self.encoder.frozen else waveform[:, None]

    def joined_inputs(self, clips: Sequence[np.ndarray]) -> list[Tensor]:
        """As many frames for each clip as `inputs` gives, from one pass of a frozen encoder over them all."""
        step = self.encoder.stride * HOP
        waveforms = [padded_waveform(samples, self.features) for samples in clips]
        whole_frames = [pad(waveform, (0, -len(waveform) % step)) for waveform in waveforms]
        parts = self._encoded(torch.cat(whole_frames)).split([len(item) // step for item in whole_frames])
        return [part[: len(waveform) // step] for part, waveform in zip(parts, waveforms, strict=True)]

    @torch.no_grad()
    def _encoded(self, waveform: Tensor) -> Tensor:
        precision = choose_precision("auto", self.device)
        with torch.autocast(self.device.type, precision, enabled=precision != torch.float32):
            states = self._frozen.to(self.device)(waveform.to(self.device))
        # As the cache holds them.
        return states.half().float().cpu()
