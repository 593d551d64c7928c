"""What the neural labellers share: their inventories, labelling in batches, and their model folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from speechner.storage.model_folder import reading_model, writing_model
from speechner.tagging.labellers.labeller import Labelling, Sentence, word_key
from speechner.training.batching import pack_by_size
from speechner.training.device import choose_device
from speechner.training.sequences import frame_mask

UNKNOWN = 0
_WEIGHTS = "weights.safetensors"
_BATCH_WORDS = 2048

Inventories = Mapping[str, Sequence[str]]


class NeuralLabeller(nn.Module):
    """`inventories` lists the `tags`, the `words`, the tags fed in as `above0` and so on, and any others.

    Tensors are shaped (sentences, words, ...). `hidden_words` marks the words to read as unknown.
    """

    kind: ClassVar[str]
    settings_class: ClassVar[Any]

    def __init__(self, inventories: Inventories, settings: Any) -> None:
        super().__init__()
        self.inventories, self.settings = inventories, settings
        self._numbers = {
            name: {item: number for number, item in enumerate(items, UNKNOWN + 1)}
            for name, items in inventories.items()
        }

    def loss(self, sentences: Sequence[Sentence], tags: Tensor, hidden_words: Tensor) -> Tensor:
        """Per word."""
        raise NotImplementedError

    def best(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        """Each word's tag, and its probability."""
        raise NotImplementedError

    def numbered(self, name: str, rows: Sequence[Sequence[str]]) -> Tensor:
        numbers, longest = self._numbers[name], max(map(len, rows))
        table = [[numbers.get(item, UNKNOWN) for item in row] + [0] * (longest - len(row)) for row in rows]
        return torch.tensor(table, device=next(self.parameters()).device)

    def words(self, sentences: Sequence[Sentence], hidden_words: Tensor | None) -> tuple[Tensor, Tensor]:
        """The words' numbers, and which of them are not padding."""
        words = self.numbered("words", [list(map(word_key, item.words)) for item in sentences])
        if hidden_words is not None:
            words = words.masked_fill(hidden_words.to(words.device)[words], UNKNOWN)
        return words, frame_mask(words.new_tensor([len(item.words) for item in sentences]), words.shape[1])

    def tags_above(self, sentences: Sequence[Sentence]) -> dict[str, Tensor]:
        levels = enumerate(zip(*(item.above for item in sentences), strict=True))
        return {f"above{level}": self.numbered(f"above{level}", tags) for level, tags in levels}

    @torch.no_grad()
    def label(self, sentences: Sequence[Sentence]) -> list[Labelling]:
        self.eval()
        results = [Labelling([], []) for _ in sentences]
        filled = [index for index, item in enumerate(sentences) if item.words]
        for ranks in pack_by_size([len(sentences[index].words) for index in filled], _BATCH_WORDS):
            batch = [filled[rank] for rank in ranks]
            best, confidence = self.best([sentences[index] for index in batch])
            for index, tags, probabilities in zip(
                batch, best.tolist(), confidence.clamp(0, 1).tolist(), strict=True
            ):
                size = len(sentences[index].words)
                results[index] = Labelling(
                    [self.inventories["tags"][tag] for tag in tags[:size]], probabilities[:size]
                )
        return results

    def save(self, folder: Path) -> None:
        with writing_model(
            folder, self.kind, settings=self.settings.model_dump(), inventories=self.inventories
        ) as staging:
            weights = {name: value.cpu().clone() for name, value in self.state_dict().items()}
            (staging / _WEIGHTS).write_bytes(save(weights))

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> Self:
        chosen = choose_device(device)
        with reading_model(folder) as description:
            labeller = cls(description["inventories"], cls.settings_class(**description["settings"]))
            labeller.load_state_dict(load((folder / _WEIGHTS).read_bytes()))
            return labeller.to(chosen)
