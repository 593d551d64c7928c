"""The prefixes of well-formed trees: which units may follow each, and how the score changes."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field

from speechner.annotation.events import Open
from speechner.annotation.transcript import MAX_DEPTH
from speechner.decoding.names import NO_MATCH, Match, Names
from speechner.decoding.nesting import CLOSE, START, WORD, Nesting, Place, after_word
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import Units
from speechner.decoding.word_scores import Lexicon, WordScores
from speechner.lm.words import CLOSE_WORD, open_word

# The end of a word, whether a space, a tag or the next word's first piece brings it.
BOUNDARY = -1
# Keeps products of factors inside the range of a float.
_MAX_CHANGE = 100.0

# A parent's label, empty for a root, and its child's.
Pairs = Collection[tuple[str, str]]


@dataclass(slots=True, eq=False)
class Trace:
    """A unit, and the `frame` in which it was best heard. Apart from `Prefix`, so that old ones are freed."""

    unit: int
    before: Trace | None
    frame: int = 0
    strength: float = -1.0


@dataclass(slots=True, eq=False)
class Prefix:
    """`word` is unfinished, and charged its `estimate`. `stack` holds the open labels.

    `ending` is the factor that ending the word here would bring.
    """

    trace: Trace
    state: int = 0
    word: str = ""
    estimate: float = 0.0
    stack: tuple[str, ...] = ()
    place: Place = START
    match: Match = NO_MATCH
    steps: dict[int, Step] = field(default_factory=dict)
    ending: float = 1.0


# The longer prefix, or None if no tree starts so, and the factor that its probability takes.
Step = tuple[Prefix | None, float]
_ILLEGAL: Step = (None, 0.0)


def _factor(change: float) -> float:
    return math.exp(change if -_MAX_CHANGE < change < _MAX_CHANGE else math.copysign(_MAX_CHANGE, change))


class Grammar:
    """For one clip."""

    def __init__(
        self,
        units: Units,
        lexicon: Lexicon | None,
        settings: BeamSettings,
        names: Names,
        pairs: Pairs | None,
        nesting: Nesting | None,
    ) -> None:
        self._meanings = units.meanings
        self._scores = WordScores(lexicon, settings, names.words, names.word_beginnings)
        self._names, self._name_bonus = names if names.whole else None, settings.name_bonus
        self._pairs = pairs if settings.seen_pairs else None
        self._nesting, self._nesting_weight = nesting, settings.nesting_weight

    def extend(self, prefix: Prefix, unit: int) -> Step:
        meaning = self._meanings[unit]
        if unit == BOUNDARY:
            step = self._word_ended(prefix)
        elif prefix.word and not (isinstance(meaning, str) and meaning[0] != " "):
            # By way of the boundary, so that `a <x>` and `a<x>` are one prefix and add up.
            ended, factor = self.ended(prefix)
            longer, other = ended.steps.get(unit) or self.extend(ended, unit)
            step = longer, factor * other
        elif isinstance(meaning, str):
            step = self._spelled(prefix, unit, meaning.lstrip())
        else:
            step = self._tagged(prefix, unit, meaning.label if isinstance(meaning, Open) else None)
        prefix.steps[unit] = step
        return step

    def ended(self, prefix: Prefix) -> tuple[Prefix, float]:
        if not prefix.word:
            return prefix, 1.0
        ended, factor = prefix.steps.get(BOUNDARY) or self.extend(prefix, BOUNDARY)
        assert ended is not None
        return ended, factor

    def at_end(self, prefix: Prefix) -> float:
        unearned = self._names.at_end(prefix.match) if self._names else 0
        return _factor(self._scores.at_end(prefix.state) + self._name_bonus * unearned)

    def _move_score(self, prefix: Prefix, move: str) -> float:
        if self._nesting is None:
            return 0.0
        label = prefix.stack[-1] if prefix.stack else ""
        return self._nesting_weight * self._nesting.evidence(label, prefix.place, move)

    def _spelled(self, prefix: Prefix, unit: int, letters: str) -> Step:
        word, match = prefix.word + letters, prefix.match
        estimate = self._scores.estimate(word)
        change, place = estimate - prefix.estimate, prefix.place
        if not prefix.word:
            change, place = change + self._move_score(prefix, WORD), after_word(place)
        if self._names:
            earned, match = self._names.after_letters(match, word, letters)
            change += self._name_bonus * earned
        ending = _factor(self._scores.after_word(prefix.state, word)[0] - estimate)
        trace = Trace(unit, prefix.trace)
        longer = Prefix(trace, prefix.state, word, estimate, prefix.stack, place, match, {}, ending)
        return longer, _factor(change)

    def _word_ended(self, prefix: Prefix) -> Step:
        (change, state), match = self._scores.after_word(prefix.state, prefix.word), prefix.match
        if self._names:
            earned, match = self._names.after_word(match)
            change += self._name_bonus * earned
        longer = Prefix(Trace(BOUNDARY, prefix.trace), state, "", 0.0, prefix.stack, prefix.place, match, {})
        return longer, _factor(change - prefix.estimate)

    def _tagged(self, prefix: Prefix, unit: int, label: str | None) -> Step:
        """With no label, a close."""
        stack = prefix.stack
        if label is None:
            if not stack or prefix.place == START:
                return _ILLEGAL
        elif len(stack) == MAX_DEPTH or (
            self._pairs is not None and (stack[-1] if stack else "", label) not in self._pairs
        ):
            return _ILLEGAL
        change, state = self._scores.after_tag(
            prefix.state, CLOSE_WORD if label is None else open_word(label)
        )
        change += self._move_score(prefix, label or CLOSE)
        stack, place = (stack[:-1], stack[-1]) if label is None else ((*stack, label), START)
        longer = Prefix(Trace(unit, prefix.trace), state, "", 0.0, stack, place, prefix.match, {})
        return longer, _factor(change)
