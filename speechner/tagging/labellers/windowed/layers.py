"""What the window networks share: their interface, the window encoder and the softmax layer."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from speechner.tagging.labellers.windowed.settings import WindowSettings


class Sizes(NamedTuple):
    """`symbols` counts the embeddings: of words, spellings and the tags of the levels above."""

    symbols: int
    tags: int
    settings: WindowSettings


class Network(nn.Module):
    """`symbols` is (sentences, words, columns), and `mask` marks the words that are not padding."""

    def loss(self, symbols: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        """Summed over the words."""
        raise NotImplementedError

    def best(self, symbols: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's tag, and its probability. No reference tag comes here."""
        raise NotImplementedError


class SoftmaxLayer(nn.Module):
    """Decides each word alone, where a `CrfLayer` decides the sentence."""

    def loss(self, scores: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        return cross_entropy(scores.flatten(0, 1), tags.masked_fill(~mask, -100).flatten(), reduction="sum")

    def best(self, scores: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        probabilities, tags = scores.softmax(dim=2).max(dim=2)
        return tags, probabilities


class WindowEncoder(nn.Module):
    """The embeddings of a word and its neighbours, side by side."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        settings = sizes.settings
        self.words, self.size = settings.words, settings.words * settings.embedding
        self.embeddings = nn.Embedding(sizes.symbols, settings.embedding)
        nn.init.normal_(self.embeddings.weight, std=0.1)
        self.edge = nn.Parameter(0.1 * torch.randn(settings.embedding))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, symbols: Tensor, mask: Tensor) -> Tensor:
        """(sentences, words, size). A word's columns are summed, and `edge` stands beyond its sentence."""
        vectors = torch.where(mask[..., None], self.embeddings(symbols).sum(dim=2), self.edge)
        margin = self.edge.expand(len(symbols), self.words // 2, -1)
        padded = torch.cat([margin, self.dropout(vectors), margin], dim=1)
        if torch.is_autocast_enabled(padded.device.type):
            # Cheaper before each vector is copied into every window.
            padded = padded.to(torch.get_autocast_dtype(padded.device.type))
        return padded.unfold(1, self.words, 1).transpose(2, 3).flatten(2)
