"""AdaBoost.MH over small trees (Schapire and Singer, 1999; Laurent et al., 2014).

Each pair of a word and a tag has a weight. A tree is grown to lower Z, the sum over its leaves and over
the tags of the root of (weight of the words that have the tag) times (weight of those that do not).
"""

from collections import defaultdict
from itertools import count
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, one_hot

from speechner.progress import progress_bar
from speechner.tagging.labellers.boosting import BoostingLabeller, features_of
from speechner.tagging.labellers.boosting_settings import BoostingSettings
from speechner.tagging.labellers.labeller import Labelled
from speechner.training.device import choose_device

# The feature that pads a word's list. No word has it, so a node that asks for it does not split.
_PADDING = 0
# Rows of weights that stay in the processor's cache.
_CHUNK = 512
# On a sample, even a useless question lowers Z by about this much for each tag that it splits.
# Without this penalty, questions on common words always beat those on the rare words that mark one tag.
_SPLIT_PENALTY = 0.25


def train_labeller(
    train: Labelled, dev: Labelled, settings: BoostingSettings, workdir: Path, device: str
) -> BoostingLabeller:
    """`train_boosting`, with the arguments that the table of taggers gives to every labeller."""
    return train_boosting(train, settings)


def train_boosting(train: Labelled, settings: BoostingSettings) -> BoostingLabeller:
    choose_device("cpu")
    names = sorted({tag for _, tags in train for tag in tags})
    numbers = defaultdict(count(_PADDING + 1).__next__, {"": _PADDING})
    rows = [
        torch.tensor([numbers[feature] for feature in sorted(features)], dtype=torch.int32)
        for sentence, _ in train
        for features in features_of(sentence, settings)
    ]
    ranks = {name: rank for rank, name in enumerate(names)}
    tags = torch.tensor([ranks[tag] for _, own in train for tag in own])
    booster = _Booster(torch.nn.utils.rnn.pad_sequence(rows, batch_first=True), tags, len(names), settings)
    trees = []
    with progress_bar("boosting", settings.iterations) as advance:
        for _ in range(settings.iterations):
            trees.append(booster.next_tree())
            advance(1)
    questions, votes = map(torch.stack, zip(*trees, strict=True))
    asked, questions = questions.unique(return_inverse=True)
    features = list(numbers)
    return BoostingLabeller(
        settings, names, [features[number] for number in asked.tolist()], questions, votes
    )


class _Booster:
    """`own` is each word's weight with its own tag, `others` with each other tag, `weights` their sum."""

    def __init__(self, features: Tensor, tags: Tensor, tag_count: int, settings: BoostingSettings) -> None:
        self.features, self.tags, self.settings = features, tags, settings
        self.own = torch.ones(len(tags))
        self.others = 1.0 - one_hot(tags, tag_count).float()
        self.weights = self.own + self.others.sum(dim=1)
        self.random = torch.Generator().manual_seed(settings.seed)
        values, order = features.flatten().sort(stable=True)
        mask = values != _PADDING
        self.words_with = (order[mask] // features.shape[1]).split(values[mask].bincount().tolist())

    def next_tree(self) -> tuple[Tensor, Tensor]:
        drawn = torch.multinomial(self.weights, self.settings.sample, replacement=True, generator=self.random)
        questions = self._grow(drawn)
        return questions, self._vote(self._leaves(questions))

    def _grow(self, drawn: Tensor) -> Tensor:
        features = self.features[drawn]
        having = one_hot(self.tags[drawn], self.others.shape[1]) * self.own[drawn, None]
        sides = torch.cat([having, self.others[drawn]], dim=1) / self.weights[drawn, None]
        nodes, questions = [torch.arange(len(drawn))], []
        for node in range(2**self.settings.depth - 1):
            rows = nodes[node]
            questions.append(_best_question(features[rows], sides[rows]))
            yes = (features[rows] == questions[-1]).any(dim=1) & (questions[-1] != _PADDING)
            nodes += [rows[~yes], rows[yes]]
        return torch.tensor(questions)

    def _leaves(self, questions: Tensor) -> Tensor:
        nodes = torch.zeros_like(self.tags)
        for level in range(self.settings.depth):
            following = 2 * nodes + 1
            for node in range(2**level - 1, 2 ** (level + 1) - 1):
                words = self.words_with[int(questions[node])]
                following[words[nodes[words] == node]] += 1
            nodes = following
        return nodes - len(questions)

    def _vote(self, leaves: Tensor) -> Tensor:
        """Each leaf's votes. The weights then shift to what these get wrong."""
        leaf_count, tag_count = 2**self.settings.depth, self.others.shape[1]
        cells = leaves * tag_count + self.tags
        having = cells.bincount(self.own, leaf_count * tag_count).view(leaf_count, tag_count)
        order, sizes = leaves.byte().argsort(stable=True), leaves.bincount(minlength=leaf_count)
        lacking = embedding_bag(order, self.others, sizes.cumsum(0) - sizes, mode="sum")
        votes = self.settings.shrinkage / 2 * ((having + 1) / (lacking + 1)).log()
        # The mean weight of a pair is kept near 1, far from the limits of float32.
        ratio = self.others.numel() / self.weights.sum()
        self.own *= (ratio / votes.exp()).flatten()[cells]
        factors = ratio * votes.exp()
        chunks = zip(self.others.split(_CHUNK), leaves.split(_CHUNK), strict=True)
        totals = [rows.mul_(factors.index_select(0, own)).sum(dim=1) for rows, own in chunks]
        self.weights = self.own + torch.cat(totals)
        return votes


def _best_question(features: Tensor, sides: Tensor) -> int:
    """`sides` holds each word's weights for the tags that it has, then for those that it lacks."""
    words, columns = (features != _PADDING).nonzero(as_tuple=True)
    values, order = features[words, columns].sort(stable=True)
    candidates, sizes = values.unique_consecutive(return_counts=True)
    # One word alone is no evidence for a question.
    kept = sizes > 1
    if not kept.any():
        return _PADDING
    words, sizes = words[order][kept.repeat_interleave(sizes)], sizes[kept]
    yes = embedding_bag(words, sides, sizes.cumsum(0) - sizes, mode="sum")
    no = (sides.sum(dim=0) - yes).clamp_min_(0)
    branches = [branch.chunk(2, dim=1) for branch in (yes, no)]
    z = sum((having * lacking).sqrt_().sum(dim=1) for having, lacking in branches)
    tags_split = torch.minimum(*(having + lacking for having, lacking in branches)).clamp_max_(1).sum(dim=1)
    return int(candidates[kept][(z + _SPLIT_PENALTY * tags_split).argmin()])
