"""Training a word head, from nothing or by transfer, on clips that were heard and on text alone."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from speechner import workers
from speechner.acoustic.settings import AcousticSettings
from speechner.acoustic.word_head.examples import Batch, Lesson, TrainingSet
from speechner.acoustic.word_head.head import SLOTS, WordHead
from speechner.acoustic.word_head.network import WordNetwork, tag_loss
from speechner.acoustic.word_head.spellings import Spellings
from speechner.acoustic.word_head.steps import Steps
from speechner.annotation.targets import Level, at_level
from speechner.annotation.transcript import Transcript
from speechner.decoding.greedy import GreedySearch
from speechner.errors import SpeechnerError
from speechner.scoring.report import score_corpus
from speechner.storage.digests import digest_of
from speechner.storage.pretrained import fetch
from speechner.training.batching import pack_by_size
from speechner.training.loop import fit
from speechner.training.settings import defining_settings

log = logging.getLogger(__name__)

# Text has no duration, so `batch_seconds` is turned into words.
_WORDS_PER_SECOND = 3.0
# Once there are tags to learn, the words' loss only keeps what the first phase learned.
_WORD_LOSS_SHARE = 0.03


def train_word_head(
    lessons: Iterable[Lesson],
    dev: Sequence[tuple[Steps, Transcript]],
    settings: AcousticSettings,
    workdir: Path,
    device: torch.device,
    *,
    sound_width: int,
    level: Level = "full",
    init: WordHead | None = None,
) -> WordHead:
    """The head of the best epoch on `dev`, which pairs steps with their references.

    With `init`, it starts from every layer of that head but the softmax, and keeps its spellings and shape.
    """
    train = TrainingSet(lessons, level)
    if not train.examples:
        raise SpeechnerError("the train manifest holds no words")
    if train.too_deep:
        log.warning("%d lines are left out: over %d tags start or end at one word", train.too_deep, SLOTS)
    if init:
        spellings = init.spellings
        shape = init.architecture.model_copy(update={"dropout": settings.network.dropout})
        settings = settings.model_copy(update={"encoder": init.encoder, "network": shape})
    else:
        assert settings.encoder is not None
        source = fetch(settings.encoder.embeddings or settings.encoder.name)
        spellings = Spellings.for_words(dict(zip(train.words, train.counts.tolist(), strict=True)), source)
    train.read_with(spellings, sound_width)
    torch.manual_seed(settings.training.seed)
    network = WordNetwork(settings.network, spellings, sound_width, len(train.labels))
    inherited = {
        name: torch.from_numpy(value)
        for name, value in (init.weights if init else {}).items()
        if not name.startswith("softmax.")
    }
    network.load_state_dict(network.state_dict() | inherited)
    heard = sum(example.sounds is not None for example in train.examples)
    log.info(
        "training %.1fM parameters and %d labels on %d clips and %d lines of text, on %s",
        sum(parameter.numel() for parameter in network.parameters()) / 1e6,
        len(train.labels),
        heard,
        len(train.examples) - heard,
        device,
    )
    references = [(steps, at_level(reference, level)) for steps, reference in dev]
    initial = digest_of(value.flatten()[:64].tolist() for _, value in sorted(inherited.items()))
    task = _WordTask(network, spellings, settings, train, references, device, initial)
    fit(task, settings.training, workdir, device)
    return task.head()


@dataclass
class _WordTask:
    network: WordNetwork
    spellings: Spellings
    settings: AcousticSettings
    train: TrainingSet
    dev: Sequence[tuple[Steps, Transcript]]
    device: torch.device
    initial_weights: str

    def head(self) -> WordHead:
        encoder, shape = self.settings.encoder, self.settings.network
        assert encoder is not None
        return WordHead(self.train.labels, self.spellings, encoder, shape, self.network.exported())

    def identity(self) -> dict[str, Any]:
        tables = hashlib.sha256()
        for example in self.train.examples:
            tables.update(example.table.tobytes() + repr((example.weight, example.sounds is None)).encode())
        return {
            "labels": self.train.labels,
            "training data": digest_of([tables.hexdigest(), self.train.words]),
            "dev data": digest_of(reference.text for _, reference in self.dev),
            "initial weights": self.initial_weights,
            **defining_settings(self.settings),
        }

    def plan(self, random: np.random.Generator) -> list[list[int]]:
        """Text and clips mixed. If there is text, the epoch then ends with the clips alone."""
        training, examples = self.settings.training, self.train.examples
        is_heard = np.array([example.sounds is not None for example in examples])
        shares = np.where(is_heard, 1.0, 1.0 if training.text_share is None else training.text_share)
        expected = shares * [example.weight for example in examples]
        drawn = np.repeat(np.arange(len(examples)), (expected + random.random(len(examples))).astype(int))
        batches: list[list[int]] = []
        for part in (drawn, drawn[is_heard[drawn] & ~is_heard.all()]):
            sizes = [len(examples[index].table) for index in part]
            packed = pack_by_size(sizes, _WORDS_PER_SECOND * training.batch_seconds, random)
            batches += (part[batch].tolist() for batch in packed)
        # Batch norm needs more than one word.
        batches = [batch for batch in batches if len(batch) > 1 or len(examples[batch[0]].table) > 1]
        if not batches:
            raise SpeechnerError("an epoch has too few words: add lines, or raise training.text_share")
        return batches

    def load(self, batches: Sequence[Sequence[int]], epoch: int) -> Iterator[tuple[Batch, float]]:
        """A worker's share of each batch, and the weight of each of its words in the loss."""
        for whole in batches:
            own = whole[workers.rank() :: workers.count()]
            random = np.random.default_rng([self.settings.training.seed, epoch, workers.rank(), *whole])
            size = sum(len(self.train.examples[index].table) for index in whole)
            # A worker that gets no line still takes part in every exchange.
            yield self.train.batch(own or whole[:1], random, self.device), bool(own) / size

    def loss(self, share: tuple[Batch, float]) -> torch.Tensor:
        batch, weight = share
        outputs = self.network(batch.shown)
        tags = tag_loss(outputs.opens, batch.opens) + tag_loss(outputs.closes, batch.closes)
        words = self.network.word_loss(outputs.contexts, batch.vectors, batch.features)
        return weight * (tags + (_WORD_LOSS_SHARE if self.train.labels else 1.0) * words)

    def evaluate(self) -> dict[str, float | None]:
        head = self.head()
        search = GreedySearch(head.units)
        references, hypotheses = {}, {}
        for rank, (steps, reference) in enumerate(self.dev):
            references[str(rank)] = reference
            hypotheses[str(rank)] = search(head.posteriors(head.with_condensed(steps), reference.language))
        score = score_corpus(references, hypotheses)
        ser = score.ser if head.units.labels else None
        return {"dev_wer": score.wer, "dev_ser": ser, "dev_error": (score.wer or 0.0) + (ser or 0.0)}
