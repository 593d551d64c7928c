"""The window encoder: the embeddings of a word and its neighbours, side by side."""

import torch
from torch import Tensor, nn

from speechner.tagging.labellers.windowed.network import Sizes


class WindowEncoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        settings = sizes.settings
        self.words, self.size = settings.words, settings.words * settings.embedding
        self.embeddings = nn.Embedding(sizes.symbols, settings.embedding)
        nn.init.normal_(self.embeddings.weight, std=0.1)
        self.edge = nn.Parameter(0.1 * torch.randn(settings.embedding))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, symbols: Tensor, real: Tensor) -> Tensor:
        """(sentences, words, size). A word's columns are summed, and `edge` stands beyond its sentence."""
        vectors = torch.where(real[..., None], self.embeddings(symbols).sum(dim=2), self.edge)
        margin = self.edge.expand(len(symbols), self.words // 2, -1)
        padded = torch.cat([margin, self.dropout(vectors), margin], dim=1)
        if torch.is_autocast_enabled(padded.device.type):
            # Cheaper before each vector is copied into every window.
            padded = padded.to(torch.get_autocast_dtype(padded.device.type))
        return padded.unfold(1, self.words, 1).transpose(2, 3).flatten(2)
