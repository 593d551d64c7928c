"""Elman's network: the hidden layer is fed its own previous state."""

from torch import Tensor, nn

from speechner.tagging.labellers.windowed.network import Sizes
from speechner.tagging.labellers.windowed.words_only import WordsOnly


class Elman(WordsOnly):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, sizes.settings.hidden, crf=False)
        self.hidden = nn.RNN(self.window.size, sizes.settings.hidden, batch_first=True)

    def states(self, windows: Tensor, real: Tensor) -> Tensor:
        return self.hidden(windows)[0]
