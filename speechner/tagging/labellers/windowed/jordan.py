"""Jordan's network: the hidden layer is fed the previous labels, as one-hot vectors.

It learns from the reference's labels, all words at once, and predicts from its own, a word at a time.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from speechner.tagging.labellers.windowed.encoder import WindowEncoder
from speechner.tagging.labellers.windowed.network import Network, Sizes, SoftmaxLayer


class Jordan(Network):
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

    def read(self, symbols: Tensor, real: Tensor) -> Tensor:
        """What the words bring to the hidden layer."""
        return self.hidden(self.window(symbols, real))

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

    def loss(self, symbols: Tensor, real: Tensor, tags: Tensor) -> Tensor:
        return self.decision.loss(self.scores_after(self.read(symbols, real), tags), real, tags)

    def best(self, symbols: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        return self.decision.best(self.decode(self.read(symbols, real)), real)
