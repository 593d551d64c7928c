"""ARPA files on one table of n-grams. It takes the memory of the pruned models, not that of their texts."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from speechner.lm.arpa import ngram_counts
from speechner.lm.counting import START, Counted, Integers, Vocabulary
from speechner.lm.kneser_ney import Floats

_ROWS_AT_ONCE = 100_000
_ABSENT = -1
_UNKNOWN = 0


class _Section(NamedTuple):
    """The n-grams of one order in one file: a row of word numbers each, and logarithms."""

    words: Integers
    log_probabilities: Floats
    log_backoffs: Floats


class _Weights(NamedTuple):
    """A section, once its n-grams are rows of the shared table."""

    rows: Integers
    log_probabilities: Floats
    log_backoffs: Floats


class MergedModels:
    """The models that `estimate` wrote, all of one order. `orders` holds every n-gram of any of them."""

    def __init__(self, paths: Sequence[Path], vocabulary: Vocabulary) -> None:
        readers = [_sections(path, vocabulary.numbers) for path in paths]
        self.orders: list[Counted] = []
        self._keys: list[Integers] = []
        self._models: list[list[_Weights]] = [[] for _ in paths]
        for sections in zip(*readers, strict=True):
            self._size = len(vocabulary.numbers)
            for model, section, rows in zip(self._models, sections, self._add_order(sections), strict=True):
                model.append(_Weights(rows, section.log_probabilities, section.log_backoffs))

    def model_of(self, rank: int) -> Iterator[Floats]:
        """What one model gives to every n-gram of each order."""
        return (probabilities for probabilities, _ in self._spread(rank))

    def likelihoods(self, rank: int, tokens: Integers) -> Floats:
        """What one model gives to each token of a numbered text."""
        (probabilities, backoffs), rows = next(spread := self._spread(rank)), tokens
        found = probabilities[rows]
        for back, (probabilities, next_backoffs) in enumerate(spread, 1):
            contexts, rows = np.roll(rows, 1), self._longer(back, np.roll(tokens, back), rows)
            found[contexts != _ABSENT] *= backoffs[contexts[contexts != _ABSENT]]
            found[rows != _ABSENT] = probabilities[rows[rows != _ABSENT]]
            backoffs = next_backoffs
        return found

    def _add_order(self, sections: Sequence[_Section]) -> list[Integers]:
        """Add the table of the next order, and give the rows in it of each section."""
        if not self.orders:
            numbers, empty = np.arange(self._size), np.zeros(self._size, np.int32)
            self._keys.append(numbers)
            self.orders.append(Counted(numbers, empty, empty, empty))
            return [section.words[:, 0] for section in sections]
        own_keys = [self._key(item.words[:, 0], self._rows(item.words[:, 1:])) for item in sections]
        keys = np.sort(np.concatenate(own_keys))
        keys = keys[np.diff(keys, prepend=_ABSENT) > 0]
        rows: list[Integers] = [np.searchsorted(keys, own).astype(np.int32) for own in own_keys]
        context = np.empty(len(keys), np.int32)
        for section, own in zip(sections, rows, strict=True):
            context[own] = self._rows(section.words[:, :-1])
        suffix, first_word = (part.astype(np.int32) for part in np.divmod(keys, self._size))
        self._keys.append(keys)
        self.orders.append(Counted(first_word, suffix, context, np.zeros(0, np.int32)))
        return rows

    def _key(self, first_words: Integers, suffixes: Integers) -> Integers:
        return suffixes.astype(np.int64) * self._size + first_words

    def _rows(self, words: Integers) -> Integers:
        rows = words[:, -1]
        for length in range(1, words.shape[1]):
            rows = self._longer(length, words[:, -1 - length], rows)
        return rows

    def _longer(self, length: int, first_words: Integers, suffixes: Integers) -> Integers:
        """The rows of the n-grams that put a word before each suffix of this length."""
        keys, wanted = self._keys[length], self._key(first_words, suffixes)
        if not len(keys):
            return np.full(len(wanted), _ABSENT)
        rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[rows] == wanted, rows, _ABSENT)

    def _spread(self, rank: int) -> Iterator[tuple[Floats, Floats]]:
        """For each order, one model's probability and back-off weight in every row."""
        probabilities, backoffs = np.ones(1), np.ones(1)
        for length, (counted, own) in enumerate(zip(self.orders, self._models[rank], strict=True), 1):
            probabilities = backoffs[counted.context] * probabilities[counted.suffix]
            probabilities[own.rows] = 10 ** own.log_probabilities.astype(float)
            if length == 1:
                # The words that only other models know share the mass of `<unk>` with it.
                unknown = np.isin(counted.first_word, own.rows, invert=True)
                unknown[_UNKNOWN] = True
                probabilities[unknown] = probabilities[_UNKNOWN] / unknown.sum()
                probabilities[START] = probabilities[_UNKNOWN]
            backoffs = np.ones(len(probabilities))
            backoffs[own.rows] = 10**own.log_backoffs
            yield probabilities, backoffs


def _sections(path: Path, numbers: dict[str, int]) -> Iterator[_Section]:
    """Each order in turn. The words of the first join `numbers`."""
    counts = ngram_counts(path)
    with path.open(encoding="utf-8", newline="\n") as file:
        for length, count in enumerate(counts, 1):
            next(line for line in file if line == f"\\{length}-grams:\n")
            has_backoffs = length < len(counts)
            width = 1 + length + has_backoffs
            section = _Section(np.empty((count, length), np.int32), *np.zeros((2, count), np.float32))
            for start in range(0, count, _ROWS_AT_ONCE):
                stop = min(count, start + _ROWS_AT_ONCE)
                fields = "".join(islice(file, stop - start)).split()
                for word in fields[1::width] if length == 1 else ():
                    numbers.setdefault(word, len(numbers))
                for column in range(length):
                    words = fields[1 + column :: width]
                    section.words[start:stop, column] = list(map(numbers.__getitem__, words))
                section.log_probabilities[start:stop] = list(map(float, fields[::width]))
                if has_backoffs:
                    section.log_backoffs[start:stop] = list(map(float, fields[width - 1 :: width]))
            yield section
