"""An acoustic model: features, a network and its units, from samples to posteriors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load, save

from speechner.acoustic.deepspeech2 import DeepSpeech2, time_stride
from speechner.acoustic.features import HOP_SECONDS, band_count, compute_features, padding_frames
from speechner.acoustic.settings import EncoderSettings, FeatureSettings, NetworkSettings
from speechner.audio.reading import SAMPLE_RATE
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import Units
from speechner.storage.model_folder import reading_model, writing_model
from speechner.training.batching import pack_by_size

_WEIGHTS = "weights.safetensors"
_BATCH_SECONDS = 120.0


def pad_features(clips: Sequence[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    padded = torch.nn.utils.rnn.pad_sequence(list(clips), batch_first=True)
    return padded, torch.tensor([len(clip) for clip in clips])


class AcousticModel:
    kind = "deepspeech2"
    encoder: EncoderSettings | None = None

    def __init__(self, units: Units, features: FeatureSettings, architecture: NetworkSettings) -> None:
        self.units = units
        self.features = features
        self.architecture = architecture
        self.network = self._new_network()

    def _new_network(self) -> DeepSpeech2:
        return DeepSpeech2(self.architecture, band_count(self.features), len(self.units))

    def _like(self, units: Units, architecture: NetworkSettings) -> AcousticModel:
        return AcousticModel(units, self.features, architecture)

    def _description(self) -> dict[str, Any]:
        return {"features": self.features.model_dump(), "network": self.architecture.model_dump()}

    @property
    def frame_seconds(self) -> float:
        return HOP_SECONDS * time_stride(self.architecture)

    def inputs(self, samples: np.ndarray) -> torch.Tensor:
        """What the network reads of a clip."""
        return compute_features(samples, self.features)

    @property
    def device(self) -> torch.device:
        return self.network.softmax.weight.device

    def to(self, device: torch.device) -> Self:
        self.network.to(device)
        return self

    def transferred(self, units: Units, dropout: float | None = None) -> AcousticModel:
        """A copy for other units, with every layer but the softmax."""
        changes = {} if dropout is None else {"dropout": dropout}
        model = self._like(units, self.architecture.model_copy(update=changes))
        kept = {
            name: value
            for name, value in self.network.state_dict().items()
            if not name.startswith("softmax.")
        }
        model.network.load_state_dict(model.network.state_dict() | kept)
        return model

    def posteriors(self, clips: Sequence[np.ndarray]) -> list[Posteriors]:
        """One per clip of 16 kHz samples, in order."""
        durations = [len(clip) / SAMPLE_RATE for clip in clips]
        return self.posteriors_from(durations, lambda index: self.inputs(clips[index]))

    @torch.no_grad()
    def posteriors_from(
        self, durations: Sequence[float], inputs_of: Callable[[int], torch.Tensor]
    ) -> list[Posteriors]:
        self.network.eval()
        lead = HOP_SECONDS * padding_frames(self.features)
        results = {}
        for batch in pack_by_size(durations, _BATCH_SECONDS):
            features, lengths = pad_features(list(map(inputs_of, batch)))
            log_probs, lengths = self.network(features.to(self.device), lengths.to(self.device))
            for index, rows, length in zip(batch, log_probs.cpu().numpy(), lengths.tolist(), strict=True):
                results[index] = Posteriors(rows[:length].copy(), self.frame_seconds, lead, durations[index])
        return [results[index] for index in range(len(durations))]

    def save(self, folder: Path) -> None:
        with writing_model(folder, self.kind, **self._description()) as staging:
            self.units.save(staging)
            weights = {name: value.cpu().clone() for name, value in self.network.state_dict().items()}
            (staging / _WEIGHTS).write_bytes(save(weights))

    @classmethod
    def load(cls, folder: Path) -> AcousticModel:
        with reading_model(folder) as description:
            features, network = (
                FeatureSettings(**description["features"]),
                NetworkSettings(**description["network"]),
            )
            if "encoder" in description:
                from speechner.acoustic.pretrained import PretrainedModel

                encoder, config = EncoderSettings(**description["encoder"]), description["encoder_config"]
                model: AcousticModel = PretrainedModel(Units.load(folder), features, network, encoder, config)
            else:
                model = cls(Units.load(folder), features, network)
            model.network.load_state_dict(load((folder / _WEIGHTS).read_bytes()))
            return model
