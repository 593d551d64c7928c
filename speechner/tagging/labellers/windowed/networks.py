"""The window networks that read a sentence in one pass: the MLP, Elman's, the BiGRU and Jordan's."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from speechner.tagging.labellers.crf_layer import CrfLayer
from speechner.tagging.labellers.windowed.layers import Network, Sizes, SoftmaxLayer, WindowEncoder
from speechner.training.sequences import read_backwards, reversal_of


class WordsOnly(Network):
    """A network that is fed no label. It scores each word for a softmax or a CRF layer."""

    def __init__(self, sizes: Sizes, width: int, crf: bool) -> None:
        super().__init__()
        self.window = WindowEncoder(sizes)
        self.dropout = nn.Dropout(sizes.settings.dropout)
        self.output = nn.Linear(width, sizes.tags)
        self.decision = CrfLayer(sizes.tags) if crf else SoftmaxLayer()

    def states(self, windows: Tensor, mask: Tensor) -> Tensor:
        raise NotImplementedError

    def _scores(self, symbols: Tensor, mask: Tensor) -> Tensor:
        return self.output(self.dropout(self.states(self.window(symbols, mask), mask))).float()

    def loss(self, symbols: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        return self.decision.loss(self._scores(symbols, mask), mask, tags)

    def best(self, symbols: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.decision.best(self._scores(symbols, mask), mask)


class Mlp(WordsOnly):
    """One hidden layer over the window."""

    def __init__(self, sizes: Sizes, crf: bool = False) -> None:
        super().__init__(sizes, sizes.settings.hidden, crf)
        self.hidden = nn.Linear(self.window.size, sizes.settings.hidden)

    def states(self, windows: Tensor, mask: Tensor) -> Tensor:
        return self.hidden(windows).relu()


class Elman(WordsOnly):
    """Elman's network: the hidden layer is fed its own previous state."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, sizes.settings.hidden, crf=False)
        self.hidden = nn.RNN(self.window.size, sizes.settings.hidden, batch_first=True)

    def states(self, windows: Tensor, mask: Tensor) -> Tensor:
        return self.hidden(windows)[0]


class BiGru(WordsOnly):
    """A GRU in each direction, under a CRF layer."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, 2 * sizes.settings.hidden, crf=True)
        self.ahead, self.behind = (
            nn.GRU(self.window.size, sizes.settings.hidden, batch_first=True) for _ in "ab"
        )

    def states(self, windows: Tensor, mask: Tensor) -> Tensor:
        reversal = reversal_of(mask.sum(dim=1), mask.shape[1])
        return torch.cat([self.ahead(windows)[0], read_backwards(self.behind, windows, reversal)], dim=2)


class Jordan(Network):
    """Jordan's network: the hidden layer is fed the previous labels, as one-hot vectors.

    It learns from the reference's labels, all words at once, and predicts from its own, a word at a time.
    """

    def __init__(self, sizes: Sizes, label_size: int | None = None) -> None:
        super().__init__()
        settings = sizes.settings
        self.window = WindowEncoder(sizes)
        self.hidden = nn.Linear(self.window.size, settings.hidden)
        self.feedback = nn.ModuleList(
            nn.Linear(label_size or sizes.tags + 1, settings.hidden, bias=False)
            for _ in range(settings.history)
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(settings.hidden, sizes.tags)
        self.decision = SoftmaxLayer()
        # The label before the first word.
        self.start = sizes.tags

    def label_vectors(self) -> Tensor:
        return torch.eye(self.start + 1, device=self.output.weight.device)

    def read(self, symbols: Tensor, mask: Tensor) -> Tensor:
        """What the words bring to the hidden layer."""
        return self.hidden(self.window(symbols, mask))

    def _scores(self, inputs: Tensor) -> Tensor:
        return self.output(self.dropout(inputs.relu())).float()

    def scores_after(self, read: Tensor, tags: Tensor) -> Tensor:
        """Each word's scores, given the `tags` of the words before it."""
        vectors, words = self.label_vectors(), tags.shape[1]
        for distance, layer in enumerate(self.feedback, 1):
            read = read + embedding(pad(tags, (distance, 0), value=self.start)[:, :words], layer(vectors))
        return self._scores(read)

    @torch.no_grad()
    def decode(self, read: Tensor, others: Tensor | None = None) -> Tensor:
        """Each word's log-probabilities. With `others`, the geometric mean of both is what is fed back."""
        tables = [layer(self.label_vectors()) for layer in self.feedback]
        tags = [torch.full((len(read),), self.start, device=read.device)] * len(tables)
        rows = []
        for index, inputs in enumerate(read.unbind(1)):
            for distance, table in enumerate(tables, 1):
                inputs = inputs + table[tags[-distance]]
            scores = self._scores(inputs)
            rows.append(scores if others is None else (scores + others[:, index]) / 2)
            tags.append(rows[-1].argmax(dim=1))
        return torch.stack(rows, dim=1).log_softmax(dim=2)

    def loss(self, symbols: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        return self.decision.loss(self.scores_after(self.read(symbols, mask), tags), mask, tags)

    def best(self, symbols: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.decision.best(self.decode(self.read(symbols, mask)), mask)


class EJordan(Jordan):
    """eJordan: Jordan's network, with the previous labels embedded as the words are."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, sizes.settings.embedding)
        self.labels = nn.Parameter(0.1 * torch.randn(sizes.tags + 1, sizes.settings.embedding))

    def label_vectors(self) -> Tensor:
        return self.labels
