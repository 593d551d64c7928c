"""The labeller of Ma and Hovy (2016): a character CNN, BiLSTM layers and a CRF layer."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from speechner.acoustic.batching import pack_by_size
from speechner.acoustic.device import choose_device
from speechner.acoustic.sequences import read_backwards, real_frames, reversal_of
from speechner.storage.model_folder import reading_model, writing_model
from speechner.tagging.bilstm_settings import KIND, BilstmSettings
from speechner.tagging.crf_layer import CrfLayer
from speechner.tagging.labeller import Labelling, Sentence

UNKNOWN = 0
_WEIGHTS = "weights.safetensors"
_BATCH_WORDS = 2048
_LONGEST_SPELLING = 24
_WORD_EDGE = " "


def word_key(word: str) -> str:
    return re.sub(r"\d", "0", word.lower())


def spelling(word: str) -> str:
    half = _LONGEST_SPELLING // 2
    return _WORD_EDGE + (word if len(word) <= _LONGEST_SPELLING else word[:half] + word[-half:]) + _WORD_EDGE


class BilstmLabeller(nn.Module):
    """`inventories` lists the `tags`, `words`, `characters`, and the tags fed in as `above0` and so on."""

    def __init__(self, inventories: Mapping[str, Sequence[str]], settings: BilstmSettings) -> None:
        super().__init__()
        self.inventories, self.settings = inventories, settings
        self._numbers = {
            name: {item: number for number, item in enumerate(items, UNKNOWN + 1)}
            for name, items in inventories.items()
        }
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

    def numbered(self, name: str, rows: Sequence[Sequence[str]]) -> Tensor:
        numbers, longest = self._numbers[name], max(map(len, rows))
        table = [[numbers.get(item, UNKNOWN) for item in row] + [0] * (longest - len(row)) for row in rows]
        return torch.tensor(table, device=self.output.weight.device)

    def forward(
        self, sentences: Sequence[Sentence], hidden_words: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Each tag's score at each word, and where the words are. `hidden_words` marks some as unknown."""
        words = self.numbered("words", [list(map(word_key, item.words)) for item in sentences])
        if hidden_words is not None:
            words = words.masked_fill(hidden_words.to(words.device)[words], UNKNOWN)
        lengths = words.new_tensor([len(item.words) for item in sentences])
        real = real_frames(lengths, words.shape[1])
        shapes = self._shapes([spelling(word) for item in sentences for word in item.words])
        parts = [
            self.embeddings["words"](words),
            shapes.new_zeros(*real.shape, shapes.shape[1]).masked_scatter(real[..., None], shapes),
        ]
        for level, tags in enumerate(zip(*(item.above for item in sentences), strict=True)):
            parts.append(self.embeddings[f"above{level}"](self.numbered(f"above{level}", tags)))
        hidden, reversal = torch.cat(parts, dim=2), reversal_of(lengths, words.shape[1])
        for ahead, behind in zip(self.ahead, self.behind, strict=True):
            assert isinstance(behind, nn.LSTM)
            hidden = self.dropout(hidden)
            hidden = torch.cat([ahead(hidden)[0], read_backwards(behind, hidden, reversal)], dim=2)
        return self.output(self.dropout(hidden)).float(), real

    def _shapes(self, spellings: Sequence[str]) -> Tensor:
        characters = self.numbered("characters", spellings)
        padding = ~real_frames(characters.new_tensor(list(map(len, spellings))), characters.shape[1])[:, None]
        vectors = self.embeddings["characters"](characters).transpose(1, 2).masked_fill(padding, 0)
        return self.convolution(vectors).masked_fill(padding, -torch.inf).amax(dim=2).tanh().float()

    @torch.no_grad()
    def label(self, sentences: Sequence[Sentence]) -> list[Labelling]:
        self.eval()
        results = [Labelling([], []) for _ in sentences]
        filled = [index for index, item in enumerate(sentences) if item.words]
        for ranks in pack_by_size([len(sentences[index].words) for index in filled], _BATCH_WORDS):
            batch = [filled[rank] for rank in ranks]
            scores, real = self([sentences[index] for index in batch])
            best = self.crf.best_tags(scores, real)
            sure = self.crf.marginals(scores, real).gather(2, best[..., None])[..., 0].clamp(0, 1)
            for index, tags, probabilities in zip(batch, best.tolist(), sure.tolist(), strict=True):
                size = len(sentences[index].words)
                results[index] = Labelling(
                    [self.inventories["tags"][tag] for tag in tags[:size]], probabilities[:size]
                )
        return results

    def save(self, folder: Path) -> None:
        with writing_model(
            folder, KIND, settings=self.settings.model_dump(), inventories=self.inventories
        ) as staging:
            weights = {name: value.cpu().clone() for name, value in self.state_dict().items()}
            (staging / _WEIGHTS).write_bytes(save(weights))

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        chosen = choose_device(device)
        with reading_model(folder) as description:
            labeller = cls(description["inventories"], BilstmSettings(**description["settings"]))
            labeller.load_state_dict(load((folder / _WEIGHTS).read_bytes()))
            return labeller.to(chosen)
