"""The interface of a front end. To add one, subclass it in this folder and list it in `catalogue`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch

from speechner.acoustic.deepspeech2 import TrainableEncoder, output_frames
from speechner.acoustic.settings import EncoderSettings, FeatureSettings, NetworkSettings

CPU = torch.device("cpu")


class FrontEnd(ABC):
    """Turns a clip into frames for the head. Making one is cheap: it loads its weights when they are needed.

    `saved` is the description in a model folder. Without it, the front end starts from its published weights.
    """

    # The kind of the model folders that hold this front end.
    kind: ClassVar[str]
    # Whether the head starts with its convolutions.
    needs_convolutions: ClassVar[bool] = False
    # Whether `inputs` gives frames, which SpecAugment can mask, rather than samples.
    gives_frames: ClassVar[bool] = True

    def __init__(
        self,
        features: FeatureSettings,
        encoder: EncoderSettings | None = None,
        saved: Mapping[str, Any] | None = None,
    ) -> None:
        self.features, self.encoder, self.saved = features, encoder, saved

    @classmethod
    @abstractmethod
    def accepts(cls, encoder: EncoderSettings | None) -> bool:
        """Whether this is the front end that these settings ask for."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The size of each frame that reaches the head."""

    @property
    @abstractmethod
    def frame_seconds(self) -> float:
        """The time from one of those frames to the next."""

    @abstractmethod
    def frame_count(self, samples: int) -> int:
        """How many frames a clip of this many samples gives, padding included."""

    @abstractmethod
    def inputs(self, samples: np.ndarray, device: torch.device = CPU) -> torch.Tensor:
        """What the network reads of a 16 kHz clip. It may be computed on `device`, and ends on the CPU."""

    def joined_inputs(self, clips: Sequence[np.ndarray], device: torch.device = CPU) -> list[torch.Tensor]:
        """As many frames for each clip as `inputs` gives, from one pass over them all if that is quicker."""
        return [self.inputs(samples, device) for samples in clips]

    def cache_key(self) -> list[Any] | None:
        """All that shapes `inputs`, if they are costly enough for training to keep them on disk."""
        return None

    def trainable_encoder(self) -> TrainableEncoder | None:
        """New layers that learn with the head and are saved with it, if the front end has any."""
        return None

    def description(self) -> dict[str, Any]:
        """What the model folder records of the front end. It comes back as `saved`."""
        return {"features": self.features.model_dump()}

    def reopened(self) -> Self:
        """The same front end as a model folder would give it, for a caller that brings the weights."""
        return type(self)(self.features, self.encoder, self.description())

    def output_frames(self, samples: int, head: NetworkSettings) -> int:
        """How many frames of posteriors a clip of this many samples gives under this head."""
        frames = self.frame_count(samples)
        return output_frames(frames, head) if self.needs_convolutions else frames
