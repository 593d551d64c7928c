"""The interface of a window network, and the two output layers."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from speechner.tagging.labellers.windowed.settings import WindowSettings


class Sizes(NamedTuple):
    """`symbols` counts the embeddings: of words, spellings and the tags of the levels above."""

    symbols: int
    tags: int
    settings: WindowSettings


class Network(nn.Module):
    """`symbols` is (sentences, words, columns), and `real` marks the words that are not padding."""

    def loss(self, symbols: Tensor, real: Tensor, tags: Tensor) -> Tensor:
        """Summed over the words."""
        raise NotImplementedError

    def best(self, symbols: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's tag, and its probability. No reference tag comes here."""
        raise NotImplementedError


class SoftmaxLayer(nn.Module):
    """Decides each word alone, where a `CrfLayer` decides the sentence."""

    def loss(self, scores: Tensor, real: Tensor, tags: Tensor) -> Tensor:
        return cross_entropy(scores.flatten(0, 1), tags.masked_fill(~real, -100).flatten(), reduction="sum")

    def best(self, scores: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        probabilities, tags = scores.softmax(dim=2).max(dim=2)
        return tags, probabilities
