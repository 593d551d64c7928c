"""What the tree search adds to the acoustic score for words and tags, in natural logarithms."""

import math
from bisect import bisect_left
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

from speechner.decoding.settings import BeamSettings
from speechner.errors import require
from speechner.lm.model import NgramModel
from speechner.lm.vocabulary import read_vocabulary
from speechner.lm.words import END_WORD, UNKNOWN_WORD

_LN_10 = math.log(10)
_LAST_CHARACTER = chr(0x10FFFF)


class Lexicon:
    """A language model with its words sorted, so that they can be looked up by their first letters."""

    def __init__(self, path: Path, labels: Collection[str]) -> None:
        model = NgramModel(path)
        model.check_tags(labels)
        self.kenlm, self.new_state = model.kenlm, require("kenlm", "lm").State
        self._words = sorted(read_vocabulary(path))
        self._unigrams = [self._unigram(word) for word in self._words]
        self.unknown = self._unigram(UNKNOWN_WORD)
        self.likeliest = lru_cache(2**18)(self._likeliest)

    def _unigram(self, word: str) -> float:
        return _LN_10 * self.kenlm.score(word, bos=False, eos=False)

    def _likeliest(self, prefix: str) -> float | None:
        """The unigram score of the likeliest word that starts with `prefix`, if any does."""
        first, stop = (bisect_left(self._words, bound) for bound in (prefix, prefix + _LAST_CHARACTER))
        return max(self._unigrams[first:stop], default=None)


class WordScores:
    """Cached scores for one clip. A state is a number that stands for a context of the language model.

    The `listed` hotwords, and their `beginnings`, are never charged as unknown.
    """

    def __init__(
        self,
        lexicon: Lexicon | None,
        settings: BeamSettings,
        listed: Collection[str],
        beginnings: Collection[str],
    ) -> None:
        self._lexicon, self._settings, self._listed, self._beginnings = lexicon, settings, listed, beginnings
        self._weight, self._word_bonus = settings.lm_weight, settings.word_bonus
        self._steps: dict[tuple[int, str], tuple[float, int]] = {}
        self._spellings: dict[str, tuple[float, str, float]] = {}
        self._states: list[Any] = []
        self._numbers: dict[Any, int] = {}
        if lexicon:
            lexicon.kenlm.BeginSentenceWrite(start := lexicon.new_state())
            self._states, self._numbers = [start], {start: 0}

    def after_word(self, state: int, word: str) -> tuple[float, int]:
        if " " in word:
            # One written word, such as a number, that is said as several.
            total = 0.0
            for part in word.split():
                score, state = self.after_word(state, part)
                total += score
            return total, state
        _, known_as, bonus = self._spellings.get(word) or self._spelling(word)
        score, state = self._steps.get((state, known_as)) or self._step(state, known_as)
        return score + bonus, state

    def after_tag(self, state: int, tag: str) -> tuple[float, int]:
        score, state = self._steps.get((state, tag)) or self._step(state, tag)
        return score + self._settings.tag_bonus, state

    def at_end(self, state: int) -> float:
        score, _ = self._step(state, END_WORD)
        return score

    def estimate(self, prefix: str) -> float:
        """The unigram look-ahead of an unfinished word, which lets it compete fairly with finished ones."""
        estimate, _, _ = self._spellings.get(prefix) or self._spelling(prefix)
        return estimate

    def _spelling(self, letters: str) -> tuple[float, str, float]:
        """The estimate of `letters` as a beginning, then the model's word and the bonus if they end here."""
        estimate, known_as, bonus = self._word_bonus, UNKNOWN_WORD, self._word_bonus
        if lexicon := self._lexicon:
            cost = self._settings.unknown_cost(letters)
            if (likeliest := lexicon.likeliest(letters)) is not None:
                estimate += self._weight * likeliest
            else:
                estimate += self._weight * lexicon.unknown - (0.0 if letters in self._beginnings else cost)
            if letters in lexicon.kenlm:
                known_as = letters
            elif letters not in self._listed:
                bonus -= cost
        self._spellings[letters] = estimate, known_as, bonus
        return estimate, known_as, bonus

    def _step(self, state: int, word: str) -> tuple[float, int]:
        if not self._lexicon:
            return 0.0, 0
        following = self._lexicon.new_state()
        score = _LN_10 * self._lexicon.kenlm.BaseScore(self._states[state], word, following)
        number = self._numbers.setdefault(following, len(self._states))
        if number == len(self._states):
            self._states.append(following)
        step = self._steps[state, word] = self._weight * score, number
        return step
