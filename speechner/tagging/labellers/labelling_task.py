"""Training a neural labeller, in the loop that every network shares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from speechner.annotation.spans import spans_of
from speechner.scoring.rates import f1_score
from speechner.storage.digests import digest_of
from speechner.tagging.labellers.labeller import Labelled, word_key
from speechner.tagging.labellers.neural_labeller import NeuralLabeller
from speechner.training.batching import pack_by_size
from speechner.training.settings import defining_settings


def inventories_of(train: Labelled, **others: set[str]) -> dict[str, list[str]]:
    inventories = {
        "tags": {tag for _, tags in train for tag in tags},
        "words": {word_key(word) for sentence, _ in train for word in sentence.words},
        **others,
    }
    for level in range(len(train[0][0].above)):
        inventories[f"above{level}"] = {tag for sentence, _ in train for tag in sentence.above[level]}
    return {name: sorted(items) for name, items in inventories.items()}


class LabellingTask:
    def __init__(self, network: NeuralLabeller, train: Labelled, dev: Labelled) -> None:
        self.network, self.train, self.dev = network, train, dev
        counts = Counter(word_key(word) for sentence, _ in train for word in sentence.words)
        # A word seen once is hidden half the time, which teaches the network to read unknown words.
        self._word_dropout = torch.tensor(
            [0.0, *(1 / (1 + counts[word]) for word in network.inventories["words"])]
        )

    def identity(self) -> dict[str, Any]:
        return {
            "labels": self.network.inventories["tags"],
            "training data": digest_of(self.train),
            "dev data": digest_of(self.dev),
            **defining_settings(self.network.settings),
        }

    def plan(self, random: np.random.Generator) -> list[list[int]]:
        sizes = [len(tags) for _, tags in self.train]
        return pack_by_size(sizes, self.network.settings.training.batch_words, random)

    def load(self, batches: Sequence[Sequence[int]], epoch: int) -> Iterator[Labelled]:
        return ([self.train[index] for index in batch] for batch in batches)

    def loss(self, batch: Labelled) -> torch.Tensor:
        sentences, tags = zip(*batch, strict=True)
        wanted = (self.network.numbered("tags", tags) - 1).clamp_min(0)
        return self.network.loss(sentences, wanted, self._word_dropout.bernoulli().bool())

    def evaluate(self) -> dict[str, float | None]:
        if not self.dev:
            return {}
        correct = expected = predicted = 0
        found = self.network.label([sentence for sentence, _ in self.dev])
        for (_, tags), labelling in zip(self.dev, found, strict=True):
            ours, theirs = set(spans_of(tags)), set(spans_of(labelling.tags))
            correct += len(ours & theirs)
            expected += len(ours)
            predicted += len(theirs)
        f1 = f1_score(correct, expected, predicted)
        return {"dev_f1": f1, "dev_error": 0.0 if f1 is None else 100 - f1}
