"""A labeller that decides each word alone, by the votes of many small trees over symbolic features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.functional import embedding_bag

from speechner.storage.model_folder import reading_model, writing_model
from speechner.tagging.labellers.boosting_settings import KIND, BoostingSettings
from speechner.tagging.labellers.labeller import Labelling, Sentence, word_ending, word_key, word_shape

_WEIGHTS = "weights.safetensors"
_WORDS_AT_ONCE = 512


def features_of(sentence: Sentence, settings: BoostingSettings) -> Iterator[set[str]]:
    """For each word: what stands at each distance, and what stands anywhere on each side, in its window."""
    words, reach = ["", *map(word_key, sentence.words), ""], settings.words // 2
    for index, written in enumerate(sentence.words, 1):
        features = set()
        for at in range(max(0, index - reach), min(len(words), index + reach + 1)):
            features.add(f"{at - index}={words[at]}")
            if at != index and words[at]:
                features.add(f"{'before' if at < index else 'after'}={words[at]}")
        for level, tags in enumerate(sentence.above):
            near = range(max(0, index - 2), min(len(tags), index + 1))
            features.update(f"{at + 1 - index}:level{level}={tags[at]}" for at in near)
        if settings.spelling:
            features.update((f"shape={word_shape(written)}", f"ending={word_ending(written)}"))
        yield features


@dataclass(frozen=True)
class BoostingLabeller:
    """`questions` is (trees, nodes), ranks in `features`, in heap order. `votes`: (trees, leaves, tags)."""

    settings: BoostingSettings
    tags: Sequence[str]
    features: Sequence[str]
    questions: Tensor
    votes: Tensor

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {feature: number for number, feature in enumerate(self.features)}

    def label(self, sentences: Sequence[Sentence]) -> list[Labelling]:
        words = (features for sentence in sentences for features in features_of(sentence, self.settings))
        batches = iter(lambda: list(islice(words, _WORDS_AT_ONCE)), [])
        decisions = (decision for batch in batches for decision in self._decided(batch))
        results = []
        for sentence in sentences:
            own = list(islice(decisions, len(sentence.words)))
            results.append(
                Labelling([self.tags[tag] for tag, _ in own], [confidence for _, confidence in own])
            )
        return results

    def _decided(self, words: Sequence[set[str]]) -> Iterator[tuple[int, float]]:
        answers = torch.zeros(len(words), len(self.features), dtype=torch.bool)
        for row, features in zip(answers.numpy(), words, strict=True):
            row[[self._numbers[feature] for feature in features if feature in self._numbers]] = True
        trees, inner = self.questions.shape
        ranks, nodes = torch.arange(trees), torch.zeros(len(words), trees, dtype=torch.long)
        for _ in range(self.settings.depth):
            nodes = 2 * nodes + 1 + answers.gather(1, self.questions[ranks, nodes])
        totals = embedding_bag(ranks * (inner + 1) + nodes - inner, self.votes.flatten(0, 1), mode="sum")
        # A total estimates half the log-odds of its tag.
        probabilities, tags = (2 * totals).softmax(dim=1).max(dim=1)
        return zip(tags.tolist(), probabilities.tolist(), strict=True)

    def save(self, folder: Path) -> None:
        with writing_model(
            folder, KIND, settings=self.settings.model_dump(), tags=self.tags, features=self.features
        ) as staging:
            (staging / _WEIGHTS).write_bytes(save({"questions": self.questions, "votes": self.votes}))

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        """It runs on the CPU, whatever the `device`."""
        with reading_model(folder) as description:
            settings = BoostingSettings(**description["settings"])
            weights = load((folder / _WEIGHTS).read_bytes())
            return cls(settings, description["tags"], description["features"], **weights)
