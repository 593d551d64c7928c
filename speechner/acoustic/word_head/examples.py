"""The head's training set as arrays of numbers, and batches of it with their random changes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from speechner.acoustic.word_head.head import SLOTS
from speechner.acoustic.word_head.network import Words
from speechner.acoustic.word_head.spellings import UNKNOWN, Spellings
from speechner.annotation.quaero import COMPONENTS
from speechner.annotation.targets import Level
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript

# The columns of an example's table, which has a row per word.
_WORD, _CLOSES, _OPENS = 0, 1, 2
# A transducer now and then writes a passage with no capitals or no punctuation.
_LOWER_CASE_SHARE, _UNPUNCTUATED_SHARE = 0.06, 0.1
# The share of clips that are shown without their sound, and of words that are shown by their shape alone.
_SILENT_SHARE, _HIDDEN_SHARE = 0.2, 0.04
# A word that training has this many times is shown as an unknown one half of the time.
_RARE_COUNT = 4


class Lesson(NamedTuple):
    """Words with their trees, and their sounds if they were heard. `weight` is its draws in an epoch."""

    transcript: Transcript
    sounds: np.ndarray | None = None
    weight: float = 1.0


class Example(NamedTuple):
    table: np.ndarray
    sounds: np.ndarray | None
    weight: float


class Batch(NamedTuple):
    """`shown` is what the network reads, and `vectors` and `features` are the same words with none hidden."""

    shown: Words
    vectors: torch.Tensor
    features: torch.Tensor
    opens: torch.Tensor
    closes: torch.Tensor


class TrainingSet:
    """Reads the lessons once, a line at a time. `too_deep` counts the lines that the slots cannot spell."""

    def __init__(self, lessons: Iterable[Lesson], level: Level) -> None:
        self._numbers: dict[str, int] = {}
        self._label_numbers: dict[str, int] = {}
        self.examples: list[Example] = []
        self.too_deep = 0
        for transcript, sounds, weight in lessons:
            if (table := self._table_of(transcript, level)) is None:
                self.too_deep += 1
            elif len(table):
                self.examples.append(Example(table, sounds, weight))
        self.labels = tuple(sorted(self._label_numbers))
        self._units = np.array([0, *(1 + self.labels.index(label) for label in self._label_numbers)])
        self._lower = np.array([self._number_of(word.lower()) for word in list(self._numbers)], int)
        self.words = list(self._numbers)
        self._is_punctuation = np.array(list(map(is_punctuation, self.words)))

    def _number_of(self, word: str) -> int:
        return self._numbers.setdefault(word, len(self._numbers))

    def _table_of(self, transcript: Transcript, level: Level) -> np.ndarray | None:
        table = np.zeros((len(transcript.words), _OPENS + SLOTS), np.int32)
        table[:, _WORD] = [self._number_of(word.text) for word in transcript.words]
        opened: Counter[int] = Counter()
        for node, _ in transcript.nodes() if level != "words" else ():
            if level == "full" or node.label not in COMPONENTS:
                unit = self._label_numbers.setdefault(node.label, len(self._label_numbers) + 1)
                if SLOTS in (opened[node.first], table[node.stop - 1, _CLOSES]):
                    return None
                table[node.first, _OPENS + opened[node.first]] = unit
                opened[node.first] += 1
                table[node.stop - 1, _CLOSES] += 1
        return table

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each of `words` occurs."""
        numbers = np.concatenate([example.table[:, _WORD] for example in self.examples])
        return np.bincount(numbers, minlength=len(self.words))

    def read_with(self, spellings: Spellings, sound_width: int) -> None:
        """Look up every word once. It must come before `batch`."""
        self._vectors, self._features = spellings.read(self.words)
        self._sound_width = sound_width
        by_feature = np.bincount(self._features[:, 0], self.counts)
        self._unknown_chance = _RARE_COUNT / (_RARE_COUNT + by_feature[self._features[:, 0]])

    def batch(self, indices: Sequence[int], random: np.random.Generator, device: torch.device) -> Batch:
        tables, heard, sounds = [], [np.zeros(0, int)], [np.zeros((0, self._sound_width), np.float16)]
        count = 0
        for index in indices:
            table, own_sounds = self._restyled(self.examples[index], random)
            if own_sounds is not None:
                heard.append(count + np.arange(len(table)))
                sounds.append(own_sounds)
            tables.append(table)
            count += len(table)
        rows = np.concatenate(tables).astype(np.int64)
        words = rows[:, _WORD]
        vectors, features = self._vectors[words], self._features[words]
        hidden, shown_features = random.random(count) < _HIDDEN_SHARE, features.copy()
        shown_features[hidden, :-1] = UNKNOWN
        shown_features[random.random(count) < self._unknown_chance[words], 0] = UNKNOWN

        def tensors(*arrays: np.ndarray) -> list[torch.Tensor]:
            return [torch.from_numpy(array).to(device) for array in arrays]

        lengths, all_sounds = np.array(list(map(len, tables))), np.concatenate(sounds).astype(np.float32)
        shown = tensors(
            vectors * ~hidden[:, None], shown_features, lengths, np.concatenate(heard), all_sounds
        )
        closes = (np.arange(SLOTS) < rows[:, _CLOSES, None]).astype(np.int64)
        return Batch(Words(*shown), *tensors(vectors, features, self._units[rows[:, _OPENS:]], closes))

    def _restyled(
        self, example: Example, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray | None]:
        table, (style, silence) = example.table, random.random(2)
        sounds = None if silence < _SILENT_SHARE else example.sounds
        if style < _UNPUNCTUATED_SHARE:
            kept = ~self._is_punctuation[table[:, _WORD]] | table[:, _CLOSES:].any(axis=1)
            if kept.any():
                table, sounds = table[kept], None if sounds is None else sounds[kept]
        # Most lines in lower case have no punctuation either.
        if abs(style - _UNPUNCTUATED_SHARE + _LOWER_CASE_SHARE / 4) < _LOWER_CASE_SHARE / 2:
            table = np.hstack([self._lower[table[:, :_CLOSES]], table[:, _CLOSES:]])
        return table, sounds
