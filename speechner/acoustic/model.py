"""An acoustic model: a front end and a head, which turn samples into the posteriors of CTC units."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.torch import load, save

from speechner.acoustic.deepspeech2 import DeepSpeech2, time_stride
from speechner.acoustic.features import HOP_SECONDS, padding_frames
from speechner.acoustic.front_ends.catalogue import saved_front_end
from speechner.acoustic.front_ends.front_end import FrontEnd
from speechner.acoustic.front_ends.spectrogram import Spectrogram
from speechner.acoustic.settings import EncoderSettings, FeatureSettings, NetworkSettings
from speechner.audio.reading import SAMPLE_RATE
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import Units
from speechner.storage.model_folder import reading_model, writing_model
from speechner.training.batching import pack_by_size
from speechner.training.sequences import pad_features

_WEIGHTS = "weights.safetensors"
_BATCH_SECONDS = 120.0


class AcousticModel:
    """A front end, and a `network` that holds the head and any layers of the front end that learn.

    `features` is the front end, or the settings of a spectrogram. `architecture` shapes the head.
    """

    def __init__(
        self, units: Units, features: FrontEnd | FeatureSettings, architecture: NetworkSettings
    ) -> None:
        self.units, self.architecture = units, architecture
        self.front_end = front_end = features if isinstance(features, FrontEnd) else Spectrogram(features)
        self.network = DeepSpeech2(
            architecture,
            front_end.width,
            len(units),
            front_end.needs_convolutions,
            front_end.trainable_encoder(),
        )

    @property
    def kind(self) -> str:
        return self.front_end.kind

    @property
    def features(self) -> FeatureSettings:
        return self.front_end.features

    @property
    def encoder(self) -> EncoderSettings | None:
        return self.front_end.encoder

    @property
    def frame_seconds(self) -> float:
        """The time from one frame of posteriors to the next."""
        stride = time_stride(self.architecture) if self.front_end.needs_convolutions else 1
        return self.front_end.frame_seconds * stride

    def inputs(self, samples: np.ndarray) -> torch.Tensor:
        """What the network reads of a clip."""
        return self.front_end.inputs(samples, self.device)

    def joined_inputs(self, clips: Sequence[np.ndarray]) -> list[torch.Tensor]:
        """The inputs of several clips, which a frozen encoder reads end to end in one pass."""
        return self.front_end.joined_inputs(clips, self.device)

    @property
    def device(self) -> torch.device:
        return self.network.softmax.weight.device

    def to(self, device: torch.device) -> Self:
        self.network.to(device)
        return self

    def transferred(self, units: Units, dropout: float | None = None) -> AcousticModel:
        """A copy for other units, with every layer but the softmax."""
        changes = {} if dropout is None else {"dropout": dropout}
        model = AcousticModel(units, self.front_end.reopened(), self.architecture.model_copy(update=changes))
        kept = {
            name: value
            for name, value in self.network.state_dict().items()
            if not name.startswith("softmax.")
        }
        model.network.load_state_dict(model.network.state_dict() | kept)
        return model

    def posteriors(self, clips: Sequence[np.ndarray]) -> list[Posteriors]:
        """The network's output for each clip of 16 kHz samples, in order."""
        durations = [len(clip) / SAMPLE_RATE for clip in clips]
        return self.posteriors_from(durations, lambda index: self.inputs(clips[index]))

    @torch.no_grad()
    def posteriors_from(
        self, durations: Sequence[float], inputs_of: Callable[[int], torch.Tensor]
    ) -> list[Posteriors]:
        """As `posteriors`, for clips of these durations whose inputs `inputs_of` gives by their index."""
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
        """Write a model folder. Raises `SpeechnerError` if `folder` holds anything but a model."""
        description = self.front_end.description() | {"network": self.architecture.model_dump()}
        with writing_model(folder, self.kind, **description) as staging:
            self.units.save(staging)
            weights = {name: value.cpu().clone() for name, value in self.network.state_dict().items()}
            (staging / _WEIGHTS).write_bytes(save(weights))

    @classmethod
    def load(cls, folder: Path) -> AcousticModel:
        """Open a folder that `save` wrote, on the CPU. Raises `SpeechnerError` if it is damaged."""
        with reading_model(folder) as description:
            front_end = saved_front_end(description)
            model = AcousticModel(Units.load(folder), front_end, NetworkSettings(**description["network"]))
            model.network.load_state_dict(load((folder / _WEIGHTS).read_bytes()))
            return model
