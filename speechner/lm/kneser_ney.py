"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998), with the conventions of lmplz.

An n-gram is a row number in its order's table, so that counting is sorting integers.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speechner.lm.arpa import NgramTable
from speechner.lm.words import END_WORD, START_WORD, UNKNOWN_WORD

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_START, _END = 1, 2

Integers = NDArray[np.integer]


@dataclass(frozen=True, slots=True)
class Estimate:
    """`fallback_orders` had too few n-grams to estimate their discounts."""

    vocabulary: list[str]
    tables: list[NgramTable]
    fallback_orders: list[int]


@dataclass(frozen=True, slots=True)
class _Counted:
    """`suffix` and `context` are the rows, one order down, without the first and without the last word."""

    first_word: Integers
    suffix: Integers
    context: Integers
    occurrences: Integers


def kneser_ney(sentences: Iterable[Sequence[str]], order: int) -> Estimate:
    vocabulary, tokens = _numbered(sentences)
    orders = list(_counted(tokens, len(vocabulary), order))
    tables: list[NgramTable] = []
    fallback_orders = []
    # Below the unigrams, every word that can be predicted is as likely as the others.
    lower = np.array([1 / (len(vocabulary) - 1)])
    for length, counted in enumerate(orders, 1):
        counts = _adjusted_counts(orders, length)
        discounts = _discounts(_as_lmplz_tallies(counts, orders, length))
        if discounts is None:
            fallback_orders.append(length)
        taken = np.array([0, *(discounts or FALLBACK_DISCOUNTS)])[np.minimum(counts, 3)]
        totals = np.bincount(counted.context, counts, len(lower))
        freed = np.bincount(counted.context, taken, len(lower))
        backoffs = np.divide(freed, totals, out=np.ones(len(lower)), where=totals > 0)
        lower = (counts - taken) / totals[counted.context] + backoffs[counted.context] * lower[counted.suffix]
        if tables:
            tables[-1].log_backoffs = np.log10(backoffs).astype(np.float32)
        log_probabilities = np.minimum(np.log10(lower), 0).astype(np.float32)
        tables.append(NgramTable(counted.first_word, counted.suffix, log_probabilities))
    tables[0].log_probabilities[_START] = 0
    return Estimate(vocabulary, tables, fallback_orders)


def _numbered(sentences: Iterable[Sequence[str]]) -> tuple[list[str], Integers]:
    numbers = {UNKNOWN_WORD: 0, START_WORD: _START, END_WORD: _END}
    tokens = array("i")
    for sentence in sentences:
        tokens.extend([_START, *(numbers.setdefault(word, len(numbers)) for word in sentence), _END])
    return list(numbers), np.frombuffer(tokens, np.intc)


def _counted(tokens: Integers, vocabulary_size: int, order: int) -> Iterator[_Counted]:
    empty = np.zeros(vocabulary_size, np.int32)
    occurrences = np.bincount(tokens[tokens != _START], minlength=vocabulary_size)
    yield _Counted(np.arange(vocabulary_size), empty, empty, occurrences)
    # The places where an n-gram ends, and its row.
    ends, rows = np.arange(len(tokens), dtype=np.int32), tokens.copy()
    for length in range(2, order + 1):
        ends = ends[tokens[ends - length + 2] != _START]
        keys = rows[ends].astype(np.int64) * vocabulary_size + tokens[ends - length + 1]
        keys, inverse, occurrences = np.unique(keys, return_inverse=True, return_counts=True)
        context = np.empty(len(keys), np.int32)
        context[inverse] = rows[ends - 1]
        rows[ends] = inverse
        suffix, first_word = (part.astype(np.int32) for part in np.divmod(keys, vocabulary_size))
        yield _Counted(first_word, suffix, context, occurrences.astype(np.int32))


def _adjusted_counts(orders: Sequence[_Counted], length: int) -> Integers:
    """How many different words precede each n-gram, or its occurrences where none can."""
    counted = orders[length - 1]
    if length == len(orders):
        return counted.occurrences
    predecessors = np.bincount(orders[length].suffix, minlength=len(counted.suffix))
    return np.where(counted.first_word == _START, counted.occurrences, predecessors)


def _as_lmplz_tallies(counts: Integers, orders: Sequence[_Counted], length: int) -> Integers:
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
    """What is taken from counts of 1, 2, and 3 or more, if the text is large enough to tell."""
    seen = np.bincount(np.minimum(counts, 5), minlength=5).tolist()
    if not all(seen[1:4]):
        return None
    ratio = seen[1] / (seen[1] + 2 * seen[2])
    discounts = [count - (count + 1) * ratio * seen[count + 1] / seen[count] for count in (1, 2, 3)]
    # A discount of zero would leave nothing for unseen words.
    return discounts if min(discounts) > 1e-6 else None
