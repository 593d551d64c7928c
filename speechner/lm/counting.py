"""Counting n-grams. An n-gram is a row number in its order's table, so that counting is sorting integers."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speechner.lm.words import END_WORD, START_WORD, UNKNOWN_WORD

START, END = 1, 2

Integers = NDArray[np.integer]


class Vocabulary:
    def __init__(self) -> None:
        self.numbers = {UNKNOWN_WORD: 0, START_WORD: START, END_WORD: END}

    def numbered(self, sentences: Iterable[Sequence[str]]) -> Integers:
        """The text with its sentence marks. New words join the vocabulary."""
        numbers, tokens = self.numbers, array("i")
        for sentence in sentences:
            tokens.extend([START, *(numbers.setdefault(word, len(numbers)) for word in sentence), END])
        return np.frombuffer(tokens, np.intc)


@dataclass(frozen=True, slots=True)
class Counted:
    """`suffix` and `context` are the rows, one order down, without the first and without the last word."""

    first_word: Integers
    suffix: Integers
    context: Integers
    occurrences: Integers


def count_ngrams(
    tokens: Integers, vocabulary_size: int, order: int
) -> Iterator[tuple[Counted, Integers, Integers]]:
    """Each order's table, the places of the text where its n-grams end, and their rows."""
    empty = np.zeros(vocabulary_size, np.int32)
    ends, rows = np.flatnonzero(tokens != START).astype(np.int32), tokens.copy()
    occurrences = np.bincount(tokens[ends], minlength=vocabulary_size)
    yield Counted(np.arange(vocabulary_size), empty, empty, occurrences), ends, tokens[ends]
    for length in range(2, order + 1):
        ends = ends[tokens[ends - length + 2] != START]
        keys = rows[ends].astype(np.int64) * vocabulary_size + tokens[ends - length + 1]
        keys, inverse, occurrences = np.unique(keys, return_inverse=True, return_counts=True)
        context = np.empty(len(keys), np.int32)
        context[inverse] = rows[ends - 1]
        rows[ends] = inverse
        suffix, first_word = (part.astype(np.int32) for part in np.divmod(keys, vocabulary_size))
        yield Counted(first_word, suffix, context, occurrences.astype(np.int32)), ends, rows[ends]
