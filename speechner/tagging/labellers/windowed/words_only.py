"""Networks that are fed no label. They score each word from the words alone, for a softmax or a CRF layer."""

from torch import Tensor, nn

from speechner.tagging.labellers.crf_layer import CrfLayer
from speechner.tagging.labellers.windowed.encoder import WindowEncoder
from speechner.tagging.labellers.windowed.network import Network, Sizes, SoftmaxLayer


class WordsOnly(Network):
    def __init__(self, sizes: Sizes, width: int, crf: bool) -> None:
        super().__init__()
        self.window = WindowEncoder(sizes)
        self.dropout = nn.Dropout(sizes.settings.dropout)
        self.output = nn.Linear(width, sizes.tags)
        self.decision = CrfLayer(sizes.tags) if crf else SoftmaxLayer()

    def states(self, windows: Tensor, real: Tensor) -> Tensor:
        raise NotImplementedError

    def _scores(self, symbols: Tensor, real: Tensor) -> Tensor:
        return self.output(self.dropout(self.states(self.window(symbols, real), real))).float()

    def loss(self, symbols: Tensor, real: Tensor, tags: Tensor) -> Tensor:
        return self.decision.loss(self._scores(symbols, real), real, tags)

    def best(self, symbols: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        return self.decision.best(self._scores(symbols, real), real)
