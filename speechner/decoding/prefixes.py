"""The prefixes of well-formed trees: which units may follow each, and how the score changes."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from speechner.annotation.events import Open
from speechner.annotation.transcript import MAX_DEPTH
from speechner.decoding.hotwords import NO_MATCH, Hotwords, Match
from speechner.decoding.nesting import CLOSE, START, WORD, Nesting, Place, after_word
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import UNSPOKEN, Units
from speechner.decoding.word_scores import Lexicon, WordScores
from speechner.lm.words import CLOSE_WORD, open_word

# A pseudo-unit for the end of a word, which a space, a tag or the next word's first piece brings.
BOUNDARY = -1
# Keeps products of factors inside the range of a float.
_MAX_CHANGE = 100.0

# A parent's label, empty for a root, and its child's.
Pairs = Collection[tuple[str, str]]


@dataclass(slots=True, eq=False)
class Trace:
    """A back-pointer: a unit, and the `frame` in which it added the most probability, which is `strength`.

    It is kept apart from `Prefix`, so that old prefixes can be freed.
    """

    unit: int
    before: Trace | None
    frame: int = 0
    strength: float = -1.0


@dataclass(slots=True, eq=False)
class Prefix:
    """The beginning of a tree, with all that its continuations depend on.

    `state` is the language model's. `word` is the unfinished word, which has been charged its `estimate`, and
    `ending` is the factor that ending it here would bring. `stack` holds the open labels, `place` the
    position in the innermost open node, and `match` the progress through a hotword. `steps` caches the
    extensions.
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


# The longer prefix, or None if no tree starts like that, and the factor on its probability.
Step = tuple[Prefix | None, float]
_ILLEGAL: Step = (None, 0.0)


def _factor(change: float) -> float:
    return math.exp(change if -_MAX_CHANGE < change < _MAX_CHANGE else math.copysign(_MAX_CHANGE, change))


class Grammar:
    """Extends prefixes by the units that keep them well formed, and scores each step. It serves one clip."""

    def __init__(
        self,
        units: Units,
        lexicon: Lexicon | None,
        settings: BeamSettings,
        names: Hotwords,
        pairs: Pairs | None,
        nesting: Nesting | None,
    ) -> None:
        self._meanings = units.meanings
        self._scores = WordScores(lexicon, settings, names.words, names.word_beginnings)
        self._hotwords, self._name_bonus = names if names.whole else None, settings.name_bonus
        self._pairs = pairs if settings.seen_pairs else None
        self._nesting, self._nesting_weight = nesting, settings.nesting_weight

    def extend(self, prefix: Prefix, unit: int) -> Step:
        meaning = self._meanings[unit]
        if unit == BOUNDARY:
            step = self._end_word(prefix)
        elif prefix.word and not (isinstance(meaning, str) and meaning[0] != " "):
            # The word is ended first, so that `a <x>` and `a<x>` are one prefix and their paths add up.
            ended, factor = self.ended(prefix)
            longer, next_factor = ended.steps.get(unit) or self.extend(ended, unit)
            step = longer, factor * next_factor
        elif isinstance(meaning, str):
            step = self._add_letters(prefix, unit, meaning.lstrip())
        else:
            step = self._add_tag(prefix, unit, meaning.label if isinstance(meaning, Open) else None)
        prefix.steps[unit] = step
        return step

    def ended(self, prefix: Prefix) -> tuple[Prefix, float]:
        """The prefix with its last word ended, and the factor that this brings."""
        if not prefix.word:
            return prefix, 1.0
        ended, factor = prefix.steps.get(BOUNDARY) or self.extend(prefix, BOUNDARY)
        assert ended is not None
        return ended, factor

    def at_end(self, prefix: Prefix) -> float:
        bonus_letters = self._hotwords.at_end(prefix.match) if self._hotwords else 0
        return _factor(self._scores.at_end(prefix.state) + self._name_bonus * bonus_letters)

    def _move_score(self, prefix: Prefix, move: str) -> float:
        if self._nesting is None:
            return 0.0
        label = prefix.stack[-1] if prefix.stack else ""
        return self._nesting_weight * self._nesting.evidence(label, prefix.place, move)

    def _add_letters(self, prefix: Prefix, unit: int, letters: str) -> Step:
        if letters == UNSPOKEN:
            return replace(prefix, trace=Trace(unit, prefix.trace), steps={}), 1.0
        word, match = prefix.word + letters, prefix.match
        estimate = self._scores.estimate(word)
        change, place = estimate - prefix.estimate, prefix.place
        if not prefix.word:
            change, place = change + self._move_score(prefix, WORD), after_word(place)
        if self._hotwords:
            bonus_letters, match = self._hotwords.after_letters(match, word, letters)
            change += self._name_bonus * bonus_letters
        word_score, _ = self._scores.after_word(prefix.state, word)
        ending = _factor(word_score - estimate)
        trace = Trace(unit, prefix.trace)
        longer = Prefix(trace, prefix.state, word, estimate, prefix.stack, place, match, {}, ending)
        return longer, _factor(change)

    def _end_word(self, prefix: Prefix) -> Step:
        (change, state), match = self._scores.after_word(prefix.state, prefix.word), prefix.match
        if self._hotwords:
            bonus_letters, match = self._hotwords.after_word(match)
            change += self._name_bonus * bonus_letters
        longer = Prefix(Trace(BOUNDARY, prefix.trace), state, "", 0.0, prefix.stack, prefix.place, match, {})
        return longer, _factor(change - prefix.estimate)

    def _add_tag(self, prefix: Prefix, unit: int, label: str | None) -> Step:
        """Open a node of `label`, or close the innermost one if `label` is None."""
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
