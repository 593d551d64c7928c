"""The head's input: the words that a transducer wrote, each with its sound and its likely alternatives."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from speechner.annotation.sentences import sentence_gaps
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript, Word

# A longer stretch is cut between sentences, and a far longer one even inside a sentence.
_USUAL_WORDS, _MAX_WORDS = 40, 100


class Alternative(NamedTuple):
    """Another spelling of a word, and its log-odds against the one that was heard."""

    text: str
    log_odds: float


class Evidence(NamedTuple):
    """What the transducer knew of a spoken word. `sound` comes from the encoder's frames at its pieces."""

    word: Word
    sound: np.ndarray
    alternatives: tuple[Alternative, ...]


@dataclass(frozen=True, eq=False)
class Steps:
    """`sounds` has a row per word, of zeros where none was heard. It is None for text alone."""

    words: tuple[Word, ...]
    sounds: np.ndarray | None = None
    alternatives: Sequence[tuple[Alternative, ...]] = ()

    @classmethod
    def heard(cls, words: Sequence[Word], evidence: Sequence[Evidence], offset: float = 0.0) -> Steps:
        """Each word gets the evidence at its time, which is `offset` seconds later for the words.

        A word that was respelled after it was heard, or found on the user's list, has no alternatives.
        """
        if not evidence:
            return cls(tuple(words))
        starts = [offset + (item.word.start or 0.0) for item in evidence]
        sounds = np.zeros((len(words), len(evidence[0].sound)), np.float16)
        alternatives: list[tuple[Alternative, ...]] = [()] * len(words)
        for index, word in enumerate(words):
            if not is_punctuation(word.text):
                middle = ((word.start or 0.0) + (word.end or 0.0)) / 2
                own = evidence[max(0, bisect_right(starts, middle) - 1)]
                sounds[index] = own.sound
                if (own.word.text, own.word.confidence) == (word.text, word.confidence):
                    alternatives[index] = own.alternatives
        return cls(tuple(words), sounds, alternatives)

    def stretches(self) -> Iterator[Steps]:
        """Parts that are about as long as the sentences of a training set. No entity can span two."""
        cuts = [0]
        gaps = [0, *sentence_gaps(Transcript(self.words)), len(self.words)]
        for first, stop in pairwise(gaps):
            if first > cuts[-1] and stop - cuts[-1] > _USUAL_WORDS:
                cuts.append(first)
            while stop - cuts[-1] > _MAX_WORDS:
                reach = range(cuts[-1] + _USUAL_WORDS, cuts[-1] + _MAX_WORDS)
                cuts.append(max(reach, key=self._pause_before))
        for part in map(slice, cuts, [*cuts[1:], len(self.words)]):
            yield Steps(
                self.words[part], None if self.sounds is None else self.sounds[part], self.alternatives[part]
            )

    def _pause_before(self, gap: int) -> tuple[bool, bool, float]:
        """The better a gap is for a cut, the higher this is."""
        before, after = self.words[gap - 1 : gap + 1]
        return not after.glued, is_punctuation(before.text), (after.start or 0.0) - (before.end or 0.0)
