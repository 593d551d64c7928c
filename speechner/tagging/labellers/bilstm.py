"""The labeller of Ma and Hovy (2016): a character CNN, BiLSTM layers and a CRF layer."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from speechner.tagging.labellers.bilstm_settings import KIND, BilstmSettings
from speechner.tagging.labellers.crf_layer import CrfLayer
from speechner.tagging.labellers.labeller import Labelled, Sentence
from speechner.tagging.labellers.labelling_task import LabellingTask, inventories_of
from speechner.tagging.labellers.neural_labeller import Inventories, NeuralLabeller
from speechner.training.device import choose_device
from speechner.training.loop import fit
from speechner.training.sequences import frame_mask, read_backwards, reversal_of

_LONGEST_SPELLING = 24
_WORD_EDGE = " "


def _spelling(word: str) -> str:
    half = _LONGEST_SPELLING // 2
    return _WORD_EDGE + (word if len(word) <= _LONGEST_SPELLING else word[:half] + word[-half:]) + _WORD_EDGE


class BilstmLabeller(NeuralLabeller):
    kind, settings_class = KIND, BilstmSettings

    def __init__(self, inventories: Inventories, settings: BilstmSettings) -> None:
        super().__init__(inventories, settings)
        above = {name: settings.tag_size for name in inventories if name.startswith("above")}
        sizes = {"characters": settings.character_size, "words": settings.word_size, **above}
        self.embeddings = nn.ModuleDict(
            {name: nn.Embedding(len(inventories[name]) + 1, size) for name, size in sizes.items()}
        )
        # Small at first, so that the vectors of rare words are not mere noise to the end.
        nn.init.normal_(self.embeddings["words"].get_parameter("weight"), std=0.1)
        self.convolution = nn.Conv1d(settings.character_size, settings.filters, 3, padding=1)
        inputs = [settings.word_size + settings.filters + sum(above.values())]
        inputs += [2 * settings.width] * (settings.layers - 1)
        self.ahead, self.behind = (
            nn.ModuleList(nn.LSTM(size, settings.width, batch_first=True) for size in inputs) for _ in "ab"
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(2 * settings.width, len(inventories["tags"]))
        self.crf = CrfLayer(len(inventories["tags"]))

    def forward(
        self, sentences: Sequence[Sentence], hidden_words: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Each tag's score at each word, and the mask of the words that are not padding."""
        words, mask = self.words(sentences, hidden_words)
        shapes = self._shapes([_spelling(word) for item in sentences for word in item.words])
        parts = [
            self.embeddings["words"](words),
            shapes.new_zeros(*mask.shape, shapes.shape[1]).masked_scatter(mask[..., None], shapes),
            *(self.embeddings[name](tags) for name, tags in self.tags_above(sentences).items()),
        ]
        hidden, reversal = torch.cat(parts, dim=2), reversal_of(mask.sum(dim=1), words.shape[1])
        for ahead, behind in zip(self.ahead, self.behind, strict=True):
            assert isinstance(behind, nn.LSTM)
            hidden = self.dropout(hidden)
            hidden = torch.cat([ahead(hidden)[0], read_backwards(behind, hidden, reversal)], dim=2)
        return self.output(self.dropout(hidden)).float(), mask

    def _shapes(self, spellings: Sequence[str]) -> Tensor:
        characters = self.numbered("characters", spellings)
        padding = ~frame_mask(characters.new_tensor(list(map(len, spellings))), characters.shape[1])[:, None]
        vectors = self.embeddings["characters"](characters).transpose(1, 2).masked_fill(padding, 0)
        return self.convolution(vectors).masked_fill(padding, -torch.inf).amax(dim=2).tanh().float()

    def loss(self, sentences: Sequence[Sentence], tags: Tensor, hidden_words: Tensor) -> Tensor:
        scores, mask = self(sentences, hidden_words)
        return self.crf.loss(scores, mask, tags) / mask.sum()

    def best(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        return self.crf.best(*self(sentences))


def train_bilstm(
    train: Labelled, dev: Labelled, settings: BilstmSettings, workdir: Path, device: str
) -> BilstmLabeller:
    """The best epoch on `dev`. A second call with the same `workdir` resumes."""
    chosen = choose_device(device)
    torch.manual_seed(settings.training.seed)
    characters = {char for sentence, _ in train for word in sentence.words for char in _spelling(word)}
    labeller = BilstmLabeller(inventories_of(train, characters=characters), settings)
    fit(LabellingTask(labeller, train, dev), settings.training, workdir, chosen)
    return labeller
