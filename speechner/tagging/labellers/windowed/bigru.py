"""A GRU in each direction, under a CRF layer."""

import torch
from torch import Tensor, nn

from speechner.tagging.labellers.windowed.network import Sizes
from speechner.tagging.labellers.windowed.words_only import WordsOnly
from speechner.training.sequences import read_backwards, reversal_of


class BiGru(WordsOnly):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, 2 * sizes.settings.hidden, crf=True)
        self.ahead, self.behind = (
            nn.GRU(self.window.size, sizes.settings.hidden, batch_first=True) for _ in "ab"
        )

    def states(self, windows: Tensor, real: Tensor) -> Tensor:
        reversal = reversal_of(real.sum(dim=1), real.shape[1])
        return torch.cat([self.ahead(windows)[0], read_backwards(self.behind, windows, reversal)], dim=2)
