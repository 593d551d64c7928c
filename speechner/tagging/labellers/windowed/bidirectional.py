"""Two Jordan networks. One labels from the last word to the first, and is trained first.

The other then reads forwards, and each of its decisions is the geometric mean of the two.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from speechner.tagging.labellers.crf_layer import CrfLayer
from speechner.tagging.labellers.windowed.layers import Network, Sizes
from speechner.tagging.labellers.windowed.networks import Jordan
from speechner.training.sequences import reversal_of, reverse_sequences


def _reversed(values: Tensor, mask: Tensor) -> Tensor:
    return reverse_sequences(values, reversal_of(mask.sum(dim=1), mask.shape[1]))


class Backward(Network):
    def __init__(self, jordan: Jordan) -> None:
        super().__init__()
        self.jordan = jordan

    @torch.no_grad()
    def log_probs(self, symbols: Tensor, mask: Tensor) -> Tensor:
        return _reversed(self.jordan.decode(self.jordan.read(_reversed(symbols, mask), mask)), mask)

    def loss(self, symbols: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        return self.jordan.loss(_reversed(symbols, mask), mask, _reversed(tags, mask))

    def best(self, symbols: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.jordan.decision.best(self.log_probs(symbols, mask), mask)


class Bidirectional(Network):
    def __init__(self, sizes: Sizes, direction: Callable[[Sizes], Jordan]) -> None:
        super().__init__()
        self.ahead, self.behind = direction(sizes), Backward(direction(sizes))

    def log_probs(self, symbols: Tensor, mask: Tensor) -> Tensor:
        return self.ahead.decode(self.ahead.read(symbols, mask), self.behind.log_probs(symbols, mask))

    def loss(self, symbols: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        """The forward network's own: the backward one has learned these words, and would leave it little."""
        return self.ahead.loss(symbols, mask, tags)

    def best(self, symbols: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.ahead.decision.best(self.log_probs(symbols, mask), mask)


class BidirectionalCrf(Bidirectional):
    """A CRF layer chooses the path through the means. It learns on those of predicted labels."""

    def __init__(self, sizes: Sizes, direction: Callable[[Sizes], Jordan]) -> None:
        super().__init__(sizes, direction)
        self.crf = CrfLayer(sizes.tags)

    def loss(self, symbols: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        read, behind = self.ahead.read(symbols, mask), self.behind.log_probs(symbols, mask)
        predicted = self.ahead.decode(read, behind).argmax(dim=2)
        means = (self.ahead.scores_after(read, predicted) + behind) / 2
        own = self.ahead.decision.loss(self.ahead.scores_after(read, tags), mask, tags)
        return own + self.crf.loss(means, mask, tags)

    def best(self, symbols: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.crf.best(self.log_probs(symbols, mask), mask)
