"""An acoustic model: features, a network and its units, from samples to posteriors."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load, save

from speechner.acoustic.batching import pack_by_size
from speechner.acoustic.deepspeech2 import DeepSpeech2, time_stride
from speechner.acoustic.features import HOP_SECONDS, band_count, compute_features, padding_frames
from speechner.acoustic.settings import FeatureSettings, NetworkSettings
from speechner.audio.reading import SAMPLE_RATE
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import Units
from speechner.storage.model_folder import reading_model, writing_model

KIND = "deepspeech2"
_WEIGHTS = "weights.safetensors"
_BATCH_SECONDS = 120.0


def pad_features(clips: Sequence[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    padded = torch.nn.utils.rnn.pad_sequence(list(clips), batch_first=True)
    return padded, torch.tensor([len(clip) for clip in clips])


class AcousticModel:
    def __init__(self, units: Units, features: FeatureSettings, architecture: NetworkSettings) -> None:
        self.units = units
        self.features = features
        self.architecture = architecture
        self.network = DeepSpeech2(architecture, band_count(features), len(units))

    @property
    def device(self) -> torch.device:
        return self.network.softmax.weight.device

    def to(self, device: torch.device) -> Self:
        self.network.to(device)
        return self

    def transferred(self, units: Units, dropout: float | None = None) -> AcousticModel:
        """A copy for other units, with every layer but the softmax."""
        changes = {} if dropout is None else {"dropout": dropout}
        model = AcousticModel(units, self.features, self.architecture.model_copy(update=changes))
        kept = {
            name: value
            for name, value in self.network.state_dict().items()
            if not name.startswith("softmax.")
        }
        model.network.load_state_dict(model.network.state_dict() | kept)
        return model

    @torch.no_grad()
    def posteriors(self, clips: Sequence[np.ndarray]) -> list[Posteriors]:
        """One per clip of 16 kHz samples, in order."""
        self.network.eval()
        durations = [len(clip) / SAMPLE_RATE for clip in clips]
        frame_seconds = HOP_SECONDS * time_stride(self.architecture)
        lead = HOP_SECONDS * padding_frames(self.features)
        results = {}
        for batch in pack_by_size(durations, _BATCH_SECONDS):
            features, lengths = pad_features(
                [compute_features(clips[index], self.features) for index in batch]
            )
            log_probs, lengths = self.network(features.to(self.device), lengths.to(self.device))
            for index, rows, length in zip(batch, log_probs.cpu().numpy(), lengths.tolist(), strict=True):
                results[index] = Posteriors(rows[:length].copy(), frame_seconds, lead, durations[index])
        return [results[index] for index in range(len(clips))]

    def save(self, folder: Path) -> None:
        settings = {"features": self.features.model_dump(), "network": self.architecture.model_dump()}
        with writing_model(folder, KIND, **settings) as staging:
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
            model = cls(Units.load(folder), features, network)
            model.network.load_state_dict(load((folder / _WEIGHTS).read_bytes()))
            return model
