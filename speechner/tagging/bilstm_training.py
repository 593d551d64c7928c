"""Training the BiLSTM-CRF labeller."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from speechner.acoustic.batching import pack_by_size
from speechner.acoustic.device import choose_device
from speechner.acoustic.loop import fit
from speechner.acoustic.settings import defining_settings
from speechner.annotation.spans import spans_of
from speechner.scoring.rates import f1_score
from speechner.storage.digests import digest_of
from speechner.tagging.bilstm import BilstmLabeller, spelling, word_key
from speechner.tagging.bilstm_settings import BilstmSettings
from speechner.tagging.labeller import Labelled


def train_bilstm(
    train: Labelled, dev: Labelled, settings: BilstmSettings, workdir: Path, device: str
) -> BilstmLabeller:
    """The best epoch on `dev`. A second call with the same `workdir` resumes."""
    chosen = choose_device(device)
    torch.manual_seed(settings.training.seed)
    task = _LabellingTask(train, dev, settings)
    fit(task, settings.training, workdir, chosen)
    return task.network


class _LabellingTask:
    def __init__(self, train: Labelled, dev: Labelled, settings: BilstmSettings) -> None:
        self.train, self.dev, self.settings = train, dev, settings
        words = Counter(word_key(word) for sentence, _ in train for word in sentence.words)
        inventories = {
            "tags": {tag for _, tags in train for tag in tags},
            "words": set(words),
            "characters": {
                char for sentence, _ in train for word in sentence.words for char in spelling(word)
            },
        }
        for level in range(len(train[0][0].above)):
            inventories[f"above{level}"] = {tag for sentence, _ in train for tag in sentence.above[level]}
        self.network = BilstmLabeller({name: sorted(items) for name, items in inventories.items()}, settings)
        # A word seen once is hidden half the time, which teaches the network to read unknown words.
        self._hiding = torch.tensor([0.0, *(1 / (1 + words[word]) for word in sorted(words))])

    def identity(self) -> dict[str, Any]:
        return {
            "labels": self.network.inventories["tags"],
            "training data": digest_of(self.train),
            "dev data": digest_of(self.dev),
            **defining_settings(self.settings),
        }

    def plan(self, random: np.random.Generator) -> list[list[int]]:
        return pack_by_size([len(tags) for _, tags in self.train], self.settings.training.batch_words, random)

    def load(self, batches: Sequence[Sequence[int]], epoch: int) -> Iterator[Labelled]:
        return ([self.train[index] for index in batch] for batch in batches)

    def loss(self, batch: Labelled) -> torch.Tensor:
        sentences, tags = zip(*batch, strict=True)
        scores, real = self.network(sentences, self._hiding.bernoulli().bool())
        wanted = (self.network.numbered("tags", tags) - 1).clamp_min(0)
        return self.network.crf.loss(scores, real, wanted) / real.sum()

    def evaluate(self) -> dict[str, float | None]:
        correct = expected = predicted = 0
        found = self.network.label([sentence for sentence, _ in self.dev])
        for (_, tags), labelling in zip(self.dev, found, strict=True):
            ours, theirs = set(spans_of(tags)), set(spans_of(labelling.tags))
            correct, expected, predicted = (
                correct + len(ours & theirs),
                expected + len(ours),
                predicted + len(theirs),
            )
        f1 = f1_score(correct, expected, predicted)
        return {"dev_f1": f1, "dev_error": 0.0 if f1 is None else 100 - f1}
