"""One back-off model that mixes a Kneser-Ney model per text, with the weights that suit a dev text best.

The models share their vocabulary and their tables of n-grams, so that mixing them is adding arrays.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from speechner.errors import SpeechnerError
from speechner.lm.arpa import write_arpa
from speechner.lm.counting import START, Counted, Integers, Vocabulary, count_ngrams
from speechner.lm.estimation import Estimator, check_order, estimate
from speechner.lm.kneser_ney import Floats, as_tables, smoothed
from speechner.lm.merging import MergedModels
from speechner.lm.words import UNKNOWN_WORD, ordinary_words
from speechner.storage.atomic import atomic_file

_EM_STEPS = 200
_SMALLEST_MASS = 1e-12

Text = Iterable[Sequence[str]]


def interpolate(
    texts: Mapping[str, Text],
    dev: Text,
    order: int,
    output: Path,
    *,
    min_counts: Mapping[str, int] | None = None,
    estimator: Estimator = "auto",
) -> dict[str, float]:
    """Write the ARPA file, and give the weight of each text that is not empty. `dev` adds no word.

    With `min_counts`, `estimator` makes a model of each text, pruned to the count that its name has there,
    and only those models are held in memory. Without it, the texts are.
    """
    check_order(order)
    vocabulary = Vocabulary()
    if not (dev := list(dev)):
        raise SpeechnerError("there is no text to weigh the language models on")
    tables: _SharedTables | MergedModels
    if min_counts:
        with TemporaryDirectory(prefix="speechner-lm-") as folder:
            paths: dict[str, Path] = {}
            for name, text in _not_empty(texts):
                paths[name] = Path(folder) / f"{len(paths)}.arpa"
                estimate(text, order, paths[name], estimator=estimator, min_count=min_counts.get(name, 1))
            names, tables = list(paths), MergedModels(list(paths.values()), vocabulary)
        held_out = _numbered_dev(dev, vocabulary)
        likelihoods = np.array([tables.likelihoods(rank, held_out) for rank in range(len(names))])
    else:
        parts = {name: vocabulary.numbered(text) for name, text in _not_empty(texts)}
        names, numbered = list(parts), list(parts.values())
        held_out = _numbered_dev(dev, vocabulary)
        likelihoods = _likelihoods(numbered, held_out, len(vocabulary.numbers), order)
        tables = _SharedTables(numbered, len(vocabulary.numbers), order)
    weights = _fitted_weights(likelihoods[:, held_out > START])
    mixed: list[Floats] = [np.zeros(len(counted.suffix)) for counted in tables.orders]
    for rank, weight in enumerate(weights):
        for total, probabilities in zip(mixed, tables.model_of(rank), strict=True):
            total += weight * probabilities
    with atomic_file(output) as staging:
        ngrams = as_tables(tables.orders, _with_backoffs(tables.orders, mixed))
        write_arpa(staging, list(vocabulary.numbers), ngrams)
    return dict(zip(names, weights.tolist(), strict=True))


def _not_empty(texts: Mapping[str, Text]) -> Iterator[tuple[str, Text]]:
    """Each is opened only in its turn. Raises `SpeechnerError` if all are empty."""
    found = False
    for name, text in texts.items():
        if first := next(rest := filter(None, map(ordinary_words, text)), None):
            found = True
            yield name, chain([first], rest)
    if not found:
        raise SpeechnerError("there is no text to estimate a language model from")


def _numbered_dev(dev: Text, vocabulary: Vocabulary) -> Integers:
    known = vocabulary.numbers
    return vocabulary.numbered([word if word in known else UNKNOWN_WORD for word in line] for line in dev)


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


def _likelihoods(parts: Sequence[Integers], dev: Integers, vocabulary_size: int, order: int) -> Floats:
    """What the model of each part gives to each token of `dev`."""
    tables = _SharedTables([*parts, dev], vocabulary_size, order)
    likelihoods = np.zeros((len(parts), len(dev)))
    for rank, own in enumerate(likelihoods):
        for probabilities, (ends, rows) in zip(
            tables.model_of(rank), tables.ngrams_of(len(parts)), strict=True
        ):
            own[ends] = probabilities[rows]
    return likelihoods


def _fitted_weights(likelihoods: Floats) -> Floats:
    """Weights fitted by expectation-maximisation."""
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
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
