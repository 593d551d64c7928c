"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998), with the conventions of lmplz."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speechner.lm.arpa import NgramTable
from speechner.lm.counting import START, Counted, Integers, Vocabulary, count_ngrams

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

Floats = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Estimate:
    """`fallback_orders` had too few n-grams to estimate their discounts."""

    vocabulary: list[str]
    tables: list[NgramTable]
    fallback_orders: list[int]


def kneser_ney(sentences: Iterable[Sequence[str]], order: int, min_count: int = 1) -> Estimate:
    """An n-gram of two words or more is pruned if it occurs fewer than `min_count` times."""
    vocabulary = Vocabulary()
    tokens = vocabulary.numbered(sentences)
    orders = [counted for counted, _, _ in count_ngrams(tokens, len(vocabulary.numbers), order)]
    fallback_orders: list[int] = []
    tables = as_tables(orders, smoothed(orders, fallback_orders, min_count))
    if min_count > 1:
        tables = _pruned(tables, [counted.occurrences >= min_count for counted in orders])
    return Estimate(list(vocabulary.numbers), tables, fallback_orders)


def smoothed(
    orders: Sequence[Counted], fallback_orders: list[int], min_count: int = 1
) -> Iterator[tuple[Floats, Floats]]:
    """For each order, its probabilities and the back-off weights of the order below.

    An n-gram that never occurs gets the probability that backing off would give it, and so does one that
    occurs fewer than `min_count` times.
    """
    # Below the unigrams, every word that can be predicted is as likely as the others.
    lower = np.array([1 / (len(orders[0].suffix) - 1)])
    for length, counted in enumerate(orders, 1):
        counts = _adjusted_counts(orders, length)
        discounts = _discounts(_as_lmplz_tallies(counts, orders, length))
        if discounts is None:
            fallback_orders.append(length)
        discounted = np.array([0, *(discounts or FALLBACK_DISCOUNTS)])[np.minimum(counts, 3)]
        if length > 1 and min_count > 1:
            discounted = np.where(counted.occurrences < min_count, counts, discounted)
        totals = np.bincount(counted.context, counts, len(lower))
        backoff_mass = np.bincount(counted.context, discounted, len(lower))
        backoffs = np.divide(backoff_mass, totals, out=np.ones(len(lower)), where=totals > 0)
        own_probability = (counts - discounted) / np.maximum(totals, 1)[counted.context]
        lower = own_probability + backoffs[counted.context] * lower[counted.suffix]
        yield lower, backoffs


def as_tables(orders: Sequence[Counted], weights: Iterable[tuple[Floats, Floats]]) -> list[NgramTable]:
    tables: list[NgramTable] = []
    for counted, (probabilities, backoffs) in zip(orders, weights, strict=True):
        if tables:
            tables[-1].log_backoffs = np.log10(backoffs).astype(np.float32)
        log_probabilities = np.minimum(np.log10(probabilities), 0).astype(np.float32)
        tables.append(NgramTable(counted.first_word, counted.suffix, log_probabilities))
    tables[0].log_probabilities[START] = 0
    return tables


def _pruned(tables: Sequence[NgramTable], kept: Sequence[NDArray[np.bool_]]) -> list[NgramTable]:
    """Every unigram stays. The parts of a kept n-gram occur at least as often, so they are kept too."""
    pruned, new_rows = [tables[0]], np.arange(len(tables[0].suffix))
    for table, own in zip(tables[1:], kept[1:], strict=True):
        backoffs = None if table.log_backoffs is None else table.log_backoffs[own]
        suffix = new_rows[table.suffix[own]]
        pruned.append(NgramTable(table.first_word[own], suffix, table.log_probabilities[own], backoffs))
        new_rows = own.cumsum() - 1
    return pruned


def _adjusted_counts(orders: Sequence[Counted], length: int) -> Integers:
    """How many different words precede each n-gram, or its occurrences where none can."""
    counted = orders[length - 1]
    if length == len(orders):
        return counted.occurrences
    predecessors = np.bincount(
        orders[length].suffix[orders[length].occurrences > 0], minlength=len(counted.suffix)
    )
    return np.where(counted.first_word == START, counted.occurrences, predecessors)


def _as_lmplz_tallies(counts: Integers, orders: Sequence[Counted], length: int) -> Integers:
    """lmplz tallies the suffixes of its very last n-gram by their occurrences.

    That only shows on small texts. Doing the same makes a model independent of what is installed.
    """
    row = 0
    for counted in orders[:length]:
        if not len(counted.suffix) or counted.suffix[-1] != row:
            return counts
        row = len(counted.suffix) - 1
    return np.append(counts[:-1], orders[length - 1].occurrences[-1])


def _discounts(counts: Integers) -> list[float] | None:
    """The discounts of counts of 1, 2, and 3 or more, or None if the text is too small to estimate them."""
    tallies = np.bincount(np.minimum(counts, 5), minlength=5).tolist()
    if not all(tallies[1:4]):
        return None
    ratio = tallies[1] / (tallies[1] + 2 * tallies[2])
    discounts = [count - (count + 1) * ratio * tallies[count + 1] / tallies[count] for count in (1, 2, 3)]
    # A discount of zero would leave nothing for unseen words.
    return discounts if min(discounts) > 1e-6 else None
