"""Dates, hours and amounts as series of symbols, which have the same grammar in every language."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

from speechner.annotation.transcript import Entity
from speechner.languages.table import Language
from speechner.languages.values import SIGNS, ValueWords
from speechner.values.passage import Passage
from speechner.values.terms import Term, phrase_at

# A word that the table lacks. `?` is one that it knows to rule out a value.
OTHER = "*"
# How many terms beside an entity may be read with it, and how many it may have.
_CONTEXT = 5
_MOST_TERMS = 30


class Value(NamedTuple):
    value: str
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Symbol:
    """What the terms `first` to `stop` (excluded) stand for."""

    text: str
    first: int
    stop: int


@dataclass(frozen=True, slots=True)
class Reading:
    """The symbols of an entity, and those on each side of it, in the order of the words."""

    before: list[Symbol]
    own: list[Symbol]
    after: list[Symbol]


@cache
def value_words_of(language: Language) -> ValueWords:
    return language.rules("values").VALUES if language.package else ValueWords(amounts=SIGNS)


def line_of(symbols: Sequence[Symbol]) -> str:
    return " ".join(symbol.text for symbol in symbols if symbol.text)


def reading_of(
    passage: Passage, entity: Entity, table: Mapping[str, str], written: Callable[[Term], str | None]
) -> Reading | None:
    """`written` gives the symbols of a term that is not in the table, such as a number."""
    first, stop = passage.terms_over(entity)
    if stop - first > _MOST_TERMS:
        return None
    start, end = max(0, first - _CONTEXT), min(len(passage.terms), stop + _CONTEXT)
    symbols = list(_symbols(passage, start, end, table, written))
    return Reading(
        [symbol for symbol in symbols if symbol.stop <= first],
        [symbol for symbol in symbols if first < symbol.stop and symbol.first < stop],
        [symbol for symbol in symbols if stop <= symbol.first],
    )


def _symbols(
    passage: Passage, index: int, end: int, table: Mapping[str, str], written: Callable[[Term], str | None]
) -> Iterator[Symbol]:
    while index < end:
        term, stop = passage.terms[index], index + 1
        if term.written.lower() != term.text and term.written.lower() in table:
            text = table[term.written.lower()]
        elif phrase := phrase_at(passage.terms, index, table):
            text, stop = table[phrase[0]], phrase[1]
        elif term.text.endswith("'s") and term.text[:-2] in table:
            text = table[term.text[:-2]]
        elif term.text in passage.words.hesitations:
            text = ""
        else:
            said = written(term)
            text = OTHER if said is None else said
        yield Symbol(text, index, stop)
        index = stop


def widest_value(
    passage: Passage,
    entity: Entity,
    reading: Reading,
    parse: Callable[[list[Symbol]], Value | None],
    beside: re.Pattern[str],
    joins: str | None = None,
) -> Value | None:
    """The value of an entity, read with the words beside it that the tagger should not have left out.

    Those are symbols that match `beside`, outside other entities unless their label starts with `joins`.
    """

    def extensions(symbols: Sequence[Symbol], not_last: Callable[[Symbol], bool]) -> list[int]:
        """The counts of symbols that may be added on one side."""
        counts = [0]
        for count, symbol in enumerate(symbols, 1):
            roots = passage.roots_over(symbol.first, symbol.stop)
            others = [root for root in roots if root is not entity]
            if symbol.text and not beside.fullmatch(symbol.text):
                break
            if any(not (joins and root.label.startswith(joins)) for root in others):
                break
            following = symbols[count : count + 1]
            next_roots = passage.roots_over(following[0].first, following[0].stop) if following else ()
            cuts_another = any(root in next_roots and following[0].text for root in others)
            if symbol.text and not cuts_another and not not_last(symbol):
                counts.append(count)
        return counts

    # An article before it, or a small number after it, belongs to other words: "dix euros deux fois".
    articles = passage.words.articles | passage.words.letter_words
    lefts = extensions(
        reading.before[::-1], lambda edge: passage.terms[edge.first].written.lower() in articles
    )
    rights = extensions(reading.after, lambda edge: len(edge.text) == 1)
    widths = product(lefts, rights)
    for left, right in sorted(widths, key=sum, reverse=True):
        symbols = [*reading.before[len(reading.before) - left :], *reading.own, *reading.after[:right]]
        if value := parse(symbols):
            return value
    return None
