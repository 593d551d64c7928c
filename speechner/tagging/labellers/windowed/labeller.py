"""A window network as a sequence labeller, and its training."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from speechner.tagging.labellers.labeller import Labelled, Sentence, word_ending, word_shape
from speechner.tagging.labellers.labelling_task import LabellingTask, inventories_of
from speechner.tagging.labellers.neural_labeller import Inventories, NeuralLabeller
from speechner.tagging.labellers.windowed.bidirectional import Bidirectional, BidirectionalCrf
from speechner.tagging.labellers.windowed.layers import Network, Sizes
from speechner.tagging.labellers.windowed.networks import BiGru, EJordan, Elman, Jordan, Mlp
from speechner.tagging.labellers.windowed.settings import KIND, NetworkChoice
from speechner.training.device import choose_device
from speechner.training.loop import fit

_NETWORKS: dict[str, Callable[[Sizes], Network]] = {
    "mlp-softmax": Mlp,
    "mlp-crf": partial(Mlp, crf=True),
    "elman": Elman,
    "jordan": Jordan,
    "ejordan": EJordan,
    "bi-jordan": partial(Bidirectional, direction=Jordan),
    "bi-ejordan": partial(Bidirectional, direction=EJordan),
    "bigru-crf": BiGru,
    "bi-ejordan-crf": partial(BidirectionalCrf, direction=EJordan),
}
_SPELLING: dict[str, Callable[[str], str]] = {"shapes": word_shape, "endings": word_ending}


class WindowLabeller(NeuralLabeller):
    kind, settings_class = KIND, NetworkChoice

    def __init__(
        self, inventories: Inventories, settings: NetworkChoice, network: Network | None = None
    ) -> None:
        super().__init__(inventories, settings)
        # All columns share one table of embeddings, in which each has its own range.
        self._offsets, symbols = {}, 0
        for name in sorted(inventories.keys() - {"tags"}):
            self._offsets[name] = symbols
            symbols += len(inventories[name]) + 1
        self.network = network or _NETWORKS[settings.network](
            Sizes(symbols, len(inventories["tags"]), settings)
        )

    def _symbols(self, sentences: Sequence[Sentence], hidden_words: Tensor | None) -> tuple[Tensor, Tensor]:
        words, mask = self.words(sentences, hidden_words)
        columns = {"words": words, **self.tags_above(sentences)}
        for name, view in _SPELLING.items() if self.settings.spelling else ():
            columns[name] = self.numbered(name, [list(map(view, item.words)) for item in sentences])
        return torch.stack([column + self._offsets[name] for name, column in columns.items()], dim=2), mask

    def loss(self, sentences: Sequence[Sentence], tags: Tensor, hidden_words: Tensor) -> Tensor:
        symbols, mask = self._symbols(sentences, hidden_words)
        return self.network.loss(symbols, mask, tags) / mask.sum()

    def best(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        return self.network.best(*self._symbols(sentences, None))


def train_window_network(
    train: Labelled, dev: Labelled, settings: NetworkChoice, workdir: Path, device: str
) -> WindowLabeller:
    """The best epoch on `dev`. A second call with the same `workdir` resumes."""
    chosen = choose_device(device)
    torch.manual_seed(settings.training.seed)
    words = {word for sentence, _ in train for word in sentence.words}
    views = {name: set(map(view, words)) for name, view in _SPELLING.items() if settings.spelling}
    labeller = WindowLabeller(inventories_of(train, **views), settings)
    if isinstance(labeller.network, Bidirectional):
        backward = WindowLabeller(labeller.inventories, settings, labeller.network.behind)
        fit(LabellingTask(backward, train, dev), settings.training, workdir / "backward", chosen)
        backward.requires_grad_(False)
    fit(LabellingTask(labeller, train, dev), settings.training, workdir, chosen)
    return labeller
