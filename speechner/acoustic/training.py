"""Training an acoustic model with CTC, from nothing or by transfer."""

import gc
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch.nn.functional import ctc_loss

from speechner import workers
from speechner.acoustic.augment import warn_if_unavailable
from speechner.acoustic.batches import AugmentedBatches, Batch
from speechner.acoustic.examples import Example, check_examples
from speechner.acoustic.feature_cache import FeatureCache
from speechner.acoustic.front_ends.catalogue import front_end_for
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.settings import AcousticSettings
from speechner.annotation.targets import Level, at_level
from speechner.annotation.transcript import Transcript
from speechner.cores import own_cores
from speechner.corpora.manifest import Utterance
from speechner.decoding.greedy import GreedySearch
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import Units
from speechner.errors import SpeechnerError
from speechner.languages.spoken import spoken_form
from speechner.scoring.report import score_corpus
from speechner.storage.digests import digest_of
from speechner.training.batching import pack_by_size
from speechner.training.device import choose_device
from speechner.training.loop import fit
from speechner.training.settings import defining_settings

log = logging.getLogger(__name__)

# Each holds two batches in shared memory.
_MAX_LOADERS = 16
_DEV_BATCH_SECONDS = 600.0


def train_acoustic(
    train: Iterable[Utterance],
    dev: Iterable[Utterance],
    settings: AcousticSettings,
    workdir: Path,
    *,
    level: Level = "full",
    init: AcousticModel | None = None,
    device: str = "auto",
    feature_folder: Path | None = None,
) -> AcousticModel:
    """Train on `train`, with tags down to `level`, and return the model of the best epoch on `dev`.

    `workdir` keeps the checkpoint and the curves, so a second call resumes.
    With `init`, the model starts from every layer of it but the softmax, and keeps its shape and features.
    A frozen encoder's features go to `feature_folder`, by default in `workdir`. Under any other front end,
    16 kHz copies of the clips that are slow to read go there.

    Raises `SpeechnerError` if too many clips are unusable, if the loss diverges, or if the checkpoint comes
    from other data or settings.
    """
    chosen_device = choose_device(device)
    train, dev = _as_targets(train, level), _as_targets(dev, level)
    transcripts = [utterance.transcript for utterance in train]
    if not any(transcript.words for transcript in transcripts):
        raise SpeechnerError("the train manifest holds no words")
    units = _choose_units(transcripts, settings, init)
    torch.manual_seed(settings.training.seed)
    if init:
        model = init.transferred(units, settings.network.dropout)
        inherited = {"encoder": model.encoder, "features": model.features, "network": model.architecture}
        settings = settings.model_copy(update=inherited)
    else:
        model = AcousticModel(units, front_end_for(settings.features, settings.encoder), settings.network)
    weights = init.network.state_dict().values() if init else ()
    initial_weights = digest_of(value.flatten()[:64].tolist() for value in weights) if init else None
    folder = feature_folder or workdir / "features"
    copies = None if model.front_end.cache_key() else folder / "clips"
    examples = check_examples(train, units, settings, "train", copies)
    dev_examples = check_examples(dev, units, settings, "dev", copies)
    task = _CtcTask(model, settings, examples, dev_examples, initial_weights)
    log.info(
        "training %.1fM parameters and %d units on %d clips (%.2f h), on %s",
        sum(parameter.numel() for parameter in model.network.parameters()) / 1e6,
        len(units),
        len(examples),
        sum(example.duration for example in examples) / 3600,
        chosen_device,
    )
    if model.front_end.cache_key():
        model.to(chosen_device)
        joined = model.encoder.joined_seconds if model.encoder else None
        task.cache = FeatureCache.filled(folder, model, task.train, joined)
        # Dev clips are encoded one by one, as they will be in decoding.
        task.dev_cache = FeatureCache.filled(folder, model, task.dev)
    if settings.augment.is_on:
        warn_if_unavailable()
    rate_shares = {"encoder.": model.encoder.learning_rate_share} if model.encoder else {}
    fit(task, settings.training, workdir, chosen_device, rate_shares)
    return model


def _as_targets(utterances: Iterable[Utterance], level: Level) -> list[Utterance]:
    """Equal words and paths become one object, so that hundreds of hours of text take little memory."""
    shared = cache(lambda value: value)
    targets = []
    for utterance in utterances:
        target = at_level(spoken_form(utterance.transcript, utterance.language), level)
        transcript = replace(
            target, words=tuple(map(shared, target.words)), unannotated=shared(target.unannotated)
        )
        targets.append(replace(utterance, transcript=transcript, audio=shared(utterance.audio), extra={}))
    return targets


def _choose_units(
    transcripts: Sequence[Transcript], settings: AcousticSettings, init: AcousticModel | None
) -> Units:
    if init and bool(init.units.subword_model) == bool(settings.subwords):
        inherited = init.units.with_labels_of(transcripts)
        if not any(map(inherited.unknown_in, transcripts)):
            return inherited
    return (
        Units.subwords(transcripts, settings.subwords) if settings.subwords else Units.characters(transcripts)
    )


@dataclass
class _CtcTask:
    model: AcousticModel
    settings: AcousticSettings
    train: Sequence[Example]
    dev: Sequence[Example]
    initial_weights: str | None
    cache: FeatureCache | None = None
    dev_cache: FeatureCache | None = None

    @property
    def network(self) -> torch.nn.Module:
        return self.model.network

    def identity(self) -> dict[str, Any]:
        def digest(examples: Sequence[Example]) -> str:
            return digest_of(
                [
                    item.audio.name,
                    item.offset,
                    item.duration,
                    None if item.encoded is None else item.encoded.tolist(),
                ]
                for item in examples
            )

        return {
            "labels": self.model.units.labels,
            "units": digest_of(self.model.units.pieces),
            "training data": digest(self.train),
            "dev data": digest(self.dev),
            "initial weights": self.initial_weights,
            **defining_settings(self.settings),
        }

    def plan(self, random: np.random.Generator) -> list[list[int]]:
        durations = [example.duration for example in self.train]
        return pack_by_size(durations, self.settings.training.batch_seconds, random)

    def load(self, batches: Sequence[Sequence[int]], epoch: int) -> Iterator[Batch]:
        loaders, on_gpu = self.settings.training.workers, self.model.device.type == "cuda"
        if loaders is None:
            # One core is left to drive the GPU.
            loaders = min(own_cores() - 1, _MAX_LOADERS, len(batches)) if on_gpu else 0
        dataset = AugmentedBatches(self.train, batches, self.settings, epoch, self.cache)
        # A forked loader would hang if it were the one to free PyAV's objects.
        if loaders:
            gc.collect()
        for batch in torch.utils.data.DataLoader(
            dataset, batch_size=None, num_workers=loaders, pin_memory=on_gpu
        ):
            if isinstance(batch, SpeechnerError):
                raise batch
            yield batch

    def loss(self, batch: Batch) -> torch.Tensor:
        """The CTC loss per target unit, so that each clip weighs as much as its text is long."""
        device = self.model.device
        features = batch.features.to(device, non_blocking=True)
        log_probs, lengths = self.network(features, batch.lengths.to(device, non_blocking=True))
        if not batch.lengths.any():
            return 0 * log_probs.sum()
        total = ctc_loss(
            log_probs.transpose(0, 1),
            batch.targets.to(device),
            lengths,
            batch.target_lengths,
            reduction="sum",
        )
        return total / batch.whole_size

    def _posteriors(self, examples: Sequence[Example]) -> list[Posteriors]:
        if cache := self.dev_cache:
            durations = [example.duration for example in examples]
            return self.model.posteriors_from(durations, lambda index: cache.read(examples[index]))
        return self.model.posteriors([example.samples() for example in examples])

    def _decode_greedily(self, examples: Sequence[Example]) -> list[tuple[Transcript, float | None]]:
        """Each clip's transcript and loss."""
        search = GreedySearch(self.model.units)
        results = {}
        for batch in pack_by_size([example.duration for example in examples], _DEV_BATCH_SECONDS):
            clips = self._posteriors([examples[index] for index in batch])
            for index, clip in zip(batch, clips, strict=True):
                loss = None
                if (encoded := examples[index].encoded) is not None:
                    log_probs, target = torch.from_numpy(clip.log_probs), torch.from_numpy(encoded).long()
                    loss = ctc_loss(
                        log_probs, target, torch.tensor(len(log_probs)), torch.tensor(len(target))
                    ).item()
                results[index] = search(clip), loss
        return [results[index] for index in range(len(examples))]

    def evaluate(self) -> dict[str, float | None]:
        decoded = list(workers.in_shares(self.dev, self._decode_greedily))
        references = {str(index): example.transcript for index, example in enumerate(self.dev)}
        hypotheses = {str(index): transcript for index, (transcript, _) in enumerate(decoded)}
        losses = [loss for _, loss in decoded if loss is not None]
        score = score_corpus(references, hypotheses, normalise=False)
        ser = score.ser if self.model.units.labels else None
        return {
            "dev_loss": fmean(losses) if losses else None,
            "dev_wer": score.wer,
            "dev_ser": ser,
            "dev_error": (score.wer or 0.0) + (ser or 0.0),
        }
