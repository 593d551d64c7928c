"""One back-off model that mixes a Kneser-Ney model per text, with the weights that suit a dev text best.

The models share their vocabulary and their tables of n-grams, so that mixing them is adding arrays.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from speechner.errors import SpeechnerError
from speechner.lm.arpa import write_arpa
from speechner.lm.counting import START, Counted, Integers, Vocabulary, count_ngrams
from speechner.lm.estimation import check_order
from speechner.lm.kneser_ney import Floats, as_tables, smoothed
from speechner.lm.words import UNKNOWN_WORD, ordinary_words
from speechner.storage.atomic import atomic_file

_EM_STEPS = 200
_SMALLEST_MASS = 1e-12

Text = Iterable[Sequence[str]]


def interpolate(texts: Mapping[str, Text], dev: Text, order: int, output: Path) -> dict[str, float]:
    """Write the ARPA file, and give the weight of each text that is not empty. `dev` adds no word."""
    check_order(order)
    vocabulary = Vocabulary()
    numbered = {
        name: vocabulary.numbered(filter(None, map(ordinary_words, text))) for name, text in texts.items()
    }
    parts = {name: tokens for name, tokens in numbered.items() if len(tokens)}
    known = vocabulary.numbers
    held_out = vocabulary.numbered([word if word in known else UNKNOWN_WORD for word in line] for line in dev)
    if not parts or not len(held_out):
        raise SpeechnerError("there is no text to estimate a language model from, or none to weigh it on")
    weights = _fitted_weights(list(parts.values()), held_out, len(known), order)
    tables = _SharedTables(list(parts.values()), len(known), order)
    mixed: list[Floats] = [np.zeros(len(counted.suffix)) for counted in tables.orders]
    for rank, weight in enumerate(weights):
        for total, probabilities in zip(mixed, tables.model_of(rank), strict=True):
            total += weight * probabilities
    with atomic_file(output) as staging:
        write_arpa(staging, list(known), as_tables(tables.orders, _with_backoffs(tables.orders, mixed)))
    return dict(zip(parts, weights.tolist(), strict=True))


class _SharedTables:
    def __init__(self, parts: Sequence[Integers], vocabulary_size: int, order: int) -> None:
        self._bounds = list(pairwise(accumulate(map(len, parts), initial=0)))
        self._counts = list(count_ngrams(np.concatenate(parts), vocabulary_size, order))
        self.orders = [counted for counted, _, _ in self._counts]

    def ngrams_of(self, rank: int) -> Iterator[tuple[Integers, Integers]]:
        """For each order, the places in one part where its n-grams end, and their rows."""
        start, stop = self._bounds[rank]
        for _, ends, rows in self._counts:
            in_part = slice(*np.searchsorted(ends, (start, stop)))
            yield ends[in_part] - start, rows[in_part]

    def model_of(self, rank: int) -> Iterator[Floats]:
        """What the model of one part gives to every n-gram of each order."""
        orders = [
            replace(counted, occurrences=np.bincount(rows, minlength=len(counted.suffix)))
            for counted, (_, rows) in zip(self.orders, self.ngrams_of(rank), strict=True)
        ]
        return (probabilities for probabilities, _ in smoothed(orders, []))


def _fitted_weights(parts: Sequence[Integers], dev: Integers, vocabulary_size: int, order: int) -> Floats:
    """Weights fitted by expectation-maximisation on the words of `dev` that some text knows."""
    tables = _SharedTables([*parts, dev], vocabulary_size, order)
    likelihoods = np.zeros((len(parts), len(dev)))
    for rank, own in enumerate(likelihoods):
        for probabilities, (ends, rows) in zip(
            tables.model_of(rank), tables.ngrams_of(len(parts)), strict=True
        ):
            own[ends] = probabilities[rows]
    likelihoods = likelihoods[:, dev > START]
    weights = np.full(len(parts), 1 / len(parts))
    for _ in range(_EM_STEPS):
        weights *= (likelihoods / (weights @ likelihoods)).mean(axis=1)
    return weights


def _with_backoffs(orders: Sequence[Counted], mixed: Sequence[Floats]) -> Iterator[tuple[Floats, Floats]]:
    """A context's back-off weight gives the mass left by its n-grams to the words that never follow it."""
    for counted, probabilities, lower in zip(orders, mixed, [np.ones(1), *mixed], strict=False):
        leftover, lower_leftover = (
            np.maximum(1 - np.bincount(counted.context, values, len(lower)), _SMALLEST_MASS)
            for values in (probabilities, lower[counted.suffix])
        )
        yield probabilities, leftover / lower_leftover
