"""From manifest lines to training batches: every clip is checked first, then read from disk as needed."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from speechner import workers
from speechner.acoustic.augment import change_speed, mask_features
from speechner.acoustic.deepspeech2 import output_frames
from speechner.acoustic.encoder import HOP
from speechner.acoustic.feature_cache import FeatureCache
from speechner.acoustic.features import compute_features, frame_count, padded_waveform, waveform_length
from speechner.acoustic.model import pad_features
from speechner.acoustic.settings import AcousticSettings
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.manifest import Utterance
from speechner.decoding.units import Units, frames_needed
from speechner.errors import SpeechnerError
from speechner.progress import progress_bar

log = logging.getLogger(__name__)

_MIN_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Example:
    """`encoded` is None for a dev clip that the units cannot spell: it is scored, but has no loss."""

    audio: Path
    offset: float
    duration: float
    transcript: Transcript
    encoded: np.ndarray | None

    @property
    def size(self) -> int:
        """Its weight in a batch's loss."""
        return 1 if self.encoded is None else max(1, len(self.encoded))

    def samples(self) -> np.ndarray:
        return read_samples(self.audio, self.offset, self.duration)


class Batch(NamedTuple):
    """A worker's share of the clips. `whole_size` counts the targets of all workers."""

    features: torch.Tensor
    lengths: torch.Tensor
    targets: torch.Tensor
    target_lengths: torch.Tensor
    whole_size: int


def _fits(encoded: np.ndarray, samples: int, settings: AcousticSettings) -> bool:
    if settings.encoder:
        frames = waveform_length(samples, settings.features) // HOP // settings.encoder.stride
    else:
        frames = output_frames(frame_count(samples, settings.features), settings.network)
    return frames_needed(encoded.tolist()) <= frames


def _checked(utterance: Utterance, units: Units, settings: AcousticSettings) -> Example:
    if utterance.audio is None:
        raise SpeechnerError('it has no "audio_filepath"')
    limit = settings.training.max_clip_seconds
    duration = utterance.duration
    if duration is None or duration <= limit:
        duration = len(read_samples(utterance.audio, utterance.offset, duration)) / SAMPLE_RATE
    if duration > limit:
        raise SpeechnerError(f"it lasts {duration:.1f} s, more than training.max_clip_seconds ({limit:g})")
    transcript = utterance.transcript
    encoded = None if units.unknown_in(transcript) else np.array(units.encode(transcript), np.int16)
    if duration < _MIN_SECONDS or (
        encoded is not None and not _fits(encoded, round(duration * SAMPLE_RATE), settings)
    ):
        raise SpeechnerError(f"{duration:.2f} s is too short for its text and tags")
    return Example(utterance.audio, utterance.offset, duration, transcript, encoded)


def check_examples(
    utterances: Sequence[Utterance], units: Units, settings: AcousticSettings, split: str
) -> list[Example]:
    """The usable clips. The others are named, and too many of them stop the run."""

    def outcomes(share: Sequence[Utterance]) -> Iterator[Example | str]:
        with progress_bar(f"checking {split}", len(share)) as advance:
            for utterance in share:
                try:
                    yield _checked(utterance, units, settings)
                except SpeechnerError as error:
                    yield str(error)
                advance(1)

    examples = []
    unknown: Counter[str] = Counter()
    for utterance, outcome in zip(utterances, workers.in_shares(utterances, outcomes), strict=True):
        unknown += units.unknown_in(utterance.transcript)
        if isinstance(outcome, str):
            log.warning("%s clip %s is left out: %s", split, utterance.id, outcome)
        else:
            examples.append(outcome)
    if unknown:
        counts = ", ".join(f"{name} ({count})" for name, count in unknown.most_common())
        log.warning(
            "%s holds characters or labels that train lacks, which count as errors: %s", split, counts
        )
    if not utterances:
        raise SpeechnerError(f"the {split} manifest is empty")
    if left_out := len(utterances) - len(examples):
        share = left_out / len(utterances)
        summary = f"{left_out} of {len(utterances)} {split} clips ({share:.1%}) are left out"
        if not examples or share > settings.training.max_left_out_share:
            raise SpeechnerError(f"{summary}; mend them, or raise training.max_left_out_share")
        log.warning("%s", summary)
    return examples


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
            nothing = torch.zeros(1, dtype=torch.long)
            features = self.cache.read(self.examples[0]) if self.cache else self._inputs(np.zeros(0))
            return Batch(features[None], nothing, nothing[:0], nothing, size)
        clips, targets = zip(*own, strict=True)
        return Batch(*pad_features(clips), torch.cat(targets), torch.tensor(list(map(len, targets))), size)

    def _augmented(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        example, augment = self.examples[index], self.settings.augment
        assert example.encoded is not None
        random = np.random.default_rng([self.settings.training.seed, self.epoch, index])
        encoder, target = self.settings.encoder, torch.from_numpy(example.encoded).long()
        if self.cache and encoder:
            features = self.cache.read(example)
            mask_features(features, augment, random, encoder.stride * HOP / SAMPLE_RATE)
            return features, target
        samples = example.samples()
        perturbed = change_speed(samples, random.uniform(1 - augment.speed, 1 + augment.speed))
        features = self._inputs(
            perturbed if _fits(example.encoded, len(perturbed), self.settings) else samples
        )
        if not encoder:
            mask_features(features, augment, random)
        return features, target

    def _inputs(self, samples: np.ndarray) -> torch.Tensor:
        if self.settings.encoder:
            return padded_waveform(samples, self.settings.features)[:, None]
        return compute_features(samples, self.settings.features)
