"""CTC frames for a model that takes a step per word: slots for opening tags, the word, and slots for closes.

Each stretch has units of its own, which are the few words that its steps may be.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from speechner.annotation.transcript import Transcript, Word
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import BLANK, UNSPOKEN, Emission, Units
from speechner.languages.spoken import spoken_form

# A slot that is surer than this to be blank is left out, since no search would try its tags.
_SURE_BLANK = -1e-4
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class WordUnits(Units):
    """Each piece is the spoken form of one of `words`, which is what a language model reads."""

    words: tuple[Word, ...] = ()
    language: str | None = None

    def decode(self, emissions: Any) -> Transcript:
        return replace(super().decode(emissions), language=self.language)

    def _word(self, letters: Sequence[Emission], glued: bool) -> Word:
        return self.words[letters[0].unit - 1]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"words": self.words, "language": self.language}


@lru_cache(2**17)
def spoken_words(text: str, language: str | None) -> str:
    """How one written word is said, which may take several words, or none."""
    return " ".join(spoken_form(Transcript((Word(text),)), language).tokens)


def word_posteriors(
    choices: Sequence[Sequence[tuple[Word, float]]],
    opens: np.ndarray,
    closes: np.ndarray,
    labels: Sequence[str],
    language: str | None,
) -> Posteriors:
    """`choices` holds each step's words, with their log-probabilities.

    `opens` and `closes` are (steps, slots, units): the blank, and then each label or else the close.
    """
    words = tuple(word for step in choices for word, _ in step)
    pieces = tuple(f" {spoken_words(word.text, language) or UNSPOKEN}" for word in words)
    units = WordUnits(pieces, tuple(labels), None, words, language)
    tags = 1 + len(pieces)
    # Each frame's log-probability of the blank, and the first of the units that its other scores are for.
    frames: list[tuple[float, int, Sequence[float] | np.ndarray]] = []

    def add_slots(slots: np.ndarray, first: int) -> None:
        for slot in slots[slots[:, BLANK] < _SURE_BLANK] if labels else ():
            # A blank follows, or two closes in a row would be merged.
            frames.extend([(slot[BLANK], first, slot[1:]), (0.0, first, ())])

    unit = 1
    for step, before, after in zip(choices, opens, closes, strict=True):
        add_slots(before, tags)
        frames.append((_IMPOSSIBLE, unit, [score for _, score in step]))
        add_slots(after, tags + len(labels))
        unit += len(step)
    log_probs = np.full((len(frames), len(units)), _IMPOSSIBLE, np.float32)
    for row, (blank, first, scores) in zip(log_probs, frames, strict=True):
        row[BLANK], row[first : first + len(scores)] = blank, scores
    if choices and opens.shape[2] != 1 + len(labels):
        raise ValueError(f"there are scores for {opens.shape[2] - 1} labels, and not {len(labels)}")
    return Posteriors(log_probs, units=units)
