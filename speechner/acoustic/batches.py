"""From checked examples to padded, augmented batches, which are read from disk as they are needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from speechner import workers
from speechner.acoustic.augment import change_speed, degrade, mask_features
from speechner.acoustic.examples import Example
from speechner.acoustic.feature_cache import FeatureCache
from speechner.acoustic.front_ends.catalogue import front_end_for
from speechner.acoustic.front_ends.front_end import FrontEnd
from speechner.acoustic.settings import AcousticSettings
from speechner.decoding.units import frames_needed
from speechner.errors import SpeechnerError
from speechner.training.sequences import pad_features


class Batch(NamedTuple):
    """A worker's share of the clips. `whole_size` counts the targets of all workers."""

    features: torch.Tensor
    lengths: torch.Tensor
    targets: torch.Tensor
    target_lengths: torch.Tensor
    whole_size: int


@dataclass(frozen=True)
class AugmentedBatches(torch.utils.data.Dataset[Batch | SpeechnerError]):
    """One epoch's batches. A clip's augmentation depends on the seed, the epoch and the clip alone."""

    examples: Sequence[Example]
    batches: Sequence[Sequence[int]]
    settings: AcousticSettings
    epoch: int
    cache: FeatureCache | None = None

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, step: int) -> Batch | SpeechnerError:
        whole = self.batches[step]
        try:
            own = [self._augmented(index) for index in whole[workers.rank() :: workers.count()]]
        except SpeechnerError as error:
            # Raised in a loader process, it would come back wrapped in a traceback.
            return error
        size = sum(self.examples[index].size for index in whole)
        if not own:
            # A worker that gets no clip still takes part in every exchange, with a clip of no length.
            zero = torch.zeros(1, dtype=torch.long)
            features = (
                self.cache.read(self.examples[0]) if self.cache else self._front_end.inputs(np.zeros(0))
            )
            return Batch(features[None], zero, zero[:0], zero, size)
        clips, targets = zip(*own, strict=True)
        return Batch(*pad_features(clips), torch.cat(targets), torch.tensor(list(map(len, targets))), size)

    @cached_property
    def _front_end(self) -> FrontEnd:
        # The model's own may hold an encoder, which loader processes should not be sent.
        return front_end_for(self.settings.features, self.settings.encoder)

    def _augmented(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        """The inputs and the target of one example."""
        example, front_end = self.examples[index], self._front_end
        assert example.encoded is not None
        random = np.random.default_rng([self.settings.training.seed, self.epoch, index])
        if self.cache:
            features = self.cache.read(example)
        else:
            samples = self._at_random_speed(example.samples(), example.encoded, random)
            features = front_end.inputs(degrade(samples, self.settings.augment, random))
        if front_end.gives_frames:
            mask_features(features, self.settings.augment, random, front_end.frame_seconds)
        return features, torch.from_numpy(example.encoded).long()

    def _at_random_speed(
        self, samples: np.ndarray, target: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """A clip keeps its own speed if the one drawn would leave too few frames for its target."""
        spread = self.settings.augment.speed
        perturbed = change_speed(samples, random.uniform(1 - spread, 1 + spread))
        frames = self._front_end.output_frames(len(perturbed), self.settings.network)
        return perturbed if frames_needed(target.tolist()) <= frames else samples
