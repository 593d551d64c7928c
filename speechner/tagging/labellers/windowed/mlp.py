"""One hidden layer over the window."""

from torch import Tensor, nn

from speechner.tagging.labellers.windowed.network import Sizes
from speechner.tagging.labellers.windowed.words_only import WordsOnly


class Mlp(WordsOnly):
    def __init__(self, sizes: Sizes, crf: bool = False) -> None:
        super().__init__(sizes, sizes.settings.hidden, crf)
        self.hidden = nn.Linear(self.window.size, sizes.settings.hidden)

    def states(self, windows: Tensor, real: Tensor) -> Tensor:
        return self.hidden(windows).relu()
