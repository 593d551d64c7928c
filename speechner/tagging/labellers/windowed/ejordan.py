"""eJordan: Jordan's network, with the previous labels embedded as the words are."""

import torch
from torch import Tensor, nn

from speechner.tagging.labellers.windowed.jordan import Jordan
from speechner.tagging.labellers.windowed.network import Sizes


class EJordan(Jordan):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, sizes.settings.embedding)
        self.labels = nn.Parameter(0.1 * torch.randn(sizes.tags + 1, sizes.settings.embedding))

    def label_vectors(self) -> Tensor:
        return self.labels
