"""The baseline beam search, through pyctcdecode, with a word n-gram model in which tags are words.

pyctcdecode sees a tag as a word only between spaces, which our units do not spend. So it is given one
private-use character per unit, marked as starting a word for tags and spaces, and a scorer of ours turns
each of its "words" into the tag and the word that the language model knows.
"""

import math
import weakref
from bisect import bisect_left
from pathlib import Path
from typing import Any

from speechner.annotation.events import Close, Open
from speechner.annotation.hypothesis import Hypothesis
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import Units
from speechner.errors import require
from speechner.lm.model import NgramModel
from speechner.lm.vocabulary import read_vocabulary
from speechner.lm.words import CLOSE_WORD, open_word

_PRIVATE_USE = 0xF0000
_WORD_START = "▁"


class _WordScorer:
    """The language model, behind the interface that pyctcdecode calls."""

    def __init__(self, units: Units, model: NgramModel, settings: BeamSettings) -> None:
        self.settings = settings
        self.order = model.order
        self._meanings = units.meanings
        self._model = model.kenlm
        self._new_state = require("kenlm", "lm").State
        self._vocabulary = sorted(read_vocabulary(model.path))

    def get_start_state(self) -> Any:
        state = self._new_state()
        self._model.BeginSentenceWrite(state)
        return state

    def score(self, state: Any, symbols: str, is_last_word: bool = False) -> tuple[float, Any]:
        tag, word = self._split(symbols)
        total = 0.0
        for item, bonus in ((tag, self.settings.tag_bonus), (word, self.settings.word_bonus)):
            if item:
                score, state = self._advance(state, item)
                total += score + bonus - (0.0 if item in self._model else self.settings.unknown_cost(item))
        if is_last_word:
            total += self._advance(state, "</s>")[0]
        return total, state

    def score_partial_token(self, symbols: str) -> float:
        """Charge early for a word that can no longer become a known one."""
        _, prefix = self._split(symbols)
        index = bisect_left(self._vocabulary, prefix)
        known = index < len(self._vocabulary) and self._vocabulary[index].startswith(prefix)
        return 0.0 if known else -self.settings.unknown_cost(prefix)

    def _advance(self, state: Any, word: str) -> tuple[float, Any]:
        following = self._new_state()
        return self.settings.lm_weight * math.log(10) * self._model.BaseScore(
            state, word, following
        ), following

    def _split(self, symbols: str) -> tuple[str, str]:
        tag = word = ""
        for symbol in symbols:
            meaning = self._meanings[ord(symbol) - _PRIVATE_USE]
            if isinstance(meaning, Open):
                tag = open_word(meaning.label)
            elif isinstance(meaning, Close):
                tag = CLOSE_WORD
            else:
                word += meaning
        return tag, word.strip()


class BeamSearch(WeightedSearch):
    def __init__(self, units: Units, lm_path: Path, settings: BeamSettings | None = None) -> None:
        model = NgramModel(lm_path)
        model.check_tags(units.labels)
        pyctcdecode = require("pyctcdecode", "lm")
        self.units = units
        self.lm_path = lm_path
        self.settings = (settings or BeamSettings()).model_copy(update={"search": "pyctcdecode"})
        self._scorer = _WordScorer(units, model, self.settings)
        symbols = [""] + [
            _WORD_START * (not isinstance(meaning, str) or meaning.startswith(" ")) + chr(_PRIVATE_USE + unit)
            for unit, meaning in enumerate(units.meanings)
            if unit
        ]
        self._decoder = pyctcdecode.BeamSearchDecoderCTC(
            pyctcdecode.Alphabet(symbols, is_bpe=True), self._scorer
        )
        # pyctcdecode keeps every language model in a class variable until told otherwise.
        weakref.finalize(self, self._decoder.cleanup)

    def best(
        self, posteriors: Posteriors, count: int, settings: BeamSettings | None = None
    ) -> list[Hypothesis]:
        """One hypothesis, whatever the `count`. Its times come from aligning its units with the frames."""
        path = posteriors.best_path_spelling(self.spelling(posteriors, settings))
        return [Hypothesis(self.units.decode(posteriors.emissions(path)))]

    def spelling(self, posteriors: Posteriors, settings: BeamSettings | None = None) -> list[int]:
        """The units, with no times."""
        if not len(posteriors.log_probs):
            return []
        self._scorer.settings = settings = settings or self.settings
        text = self._decoder.decode(
            posteriors.log_probs,
            beam_width=settings.width,
            beam_prune_logp=settings.beam_floor,
            token_min_logp=settings.unit_floor,
        )
        return [ord(symbol) - _PRIVATE_USE for symbol in text if symbol != " "]

    def __reduce__(self) -> tuple[Any, ...]:
        return BeamSearch, (self.units, self.lm_path, self.settings)
