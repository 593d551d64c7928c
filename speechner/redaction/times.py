"""The seconds in which some words of a line may have been said. In doubt, the stretch is made longer."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Word
from speechner.corpora.manifest import Utterance
from speechner.redaction.guesses import PARAKEET_FRAME, has_coarse_frames, with_guesses_marked

# Nobody says a word in less than the first a letter, and an unhurried speaker needs about the second.
_QUICKEST_LETTER, _USUAL_LETTER = 0.015, 0.06
_SHORTEST_WORD, _USUAL_WORD = 0.02, 0.25
_MAX_LETTERS = 12
# Parakeet's words start late or end early by a frame or two, and the rest of a word then shows as a pause.
_FRAMES_INTO_PAUSE = 4


class Doubt(Enum):
    """Why a word's own times are not relied on."""

    MISSING = "has no time of its own"
    REVERSED = "ends before it starts"
    EMPTY = "is given too little time to be said"
    MISPLACED = "is out of order with the words around it"
    GUESSED = "has times that were guessed"


class Stretch(NamedTuple):
    start: float
    end: float
    doubt: Doubt | None = None


def union(times: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The same seconds, as stretches that are in order and apart."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(times):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def times_of(word: Word) -> list[float]:
    """Every time that the word records."""
    return [time for time in (word.start, word.end, *(word.within or ())) if time is not None]


def _letters(word: Word) -> int:
    return min(len(word.text), _MAX_LETTERS)


def _own_doubt(word: Word) -> Doubt | None:
    if word.start is None or word.end is None:
        return Doubt.MISSING
    if word.end < word.start:
        return Doubt.REVERSED
    if word.guessed:
        return Doubt.GUESSED
    return (
        Doubt.EMPTY
        if word.end - word.start < max(_SHORTEST_WORD, _QUICKEST_LETTER * _letters(word))
        else None
    )


class LineTimes:
    """The times of one line. `length` is the recording's, which bounds a line that states no duration."""

    def __init__(self, line: Utterance, length: float = math.inf) -> None:
        self._words = words = with_guesses_marked(line.words)
        self._start = line.offset
        self._end = length if line.duration is None else line.offset + line.duration
        self._frame = PARAKEET_FRAME if has_coarse_frames(line) else 0.0
        self._said = [index for index, word in enumerate(words) if not is_punctuation(word.text)]
        self._doubts = [_own_doubt(word) for word in words]
        self._find_misplaced()
        # The words whose times can bound a doubtful one: any speaker's under None, and each speaker's own.
        self._anchors: dict[str | None, list[int]] = defaultdict(list)
        for index in self._said:
            if self._doubts[index] in (None, Doubt.GUESSED):
                for speaker in {None, words[index].speaker}:
                    self._anchors[speaker].append(index)

    def _find_misplaced(self) -> None:
        """Of two words of one speaker that are in the wrong order, either may be the one at fault."""
        latest: dict[str | None, int] = {}
        for index in [index for index in self._said if not self._doubts[index]]:
            word = self._words[index]
            before = latest.get(word.speaker, index)
            if (word.start or 0.0) < (self._words[before].start or 0.0):
                self._doubts[before] = self._doubts[index] = Doubt.MISPLACED
            latest[word.speaker] = index

    def stretch(self, first: int, stop: int) -> Stretch:
        """The seconds that hold the words from `first` to `stop`, with the first doubt that widened them."""
        said = self._said[bisect_left(self._said, first) : bisect_left(self._said, stop)] or range(
            first, stop
        )
        times = [time for word in self._words[first:stop] if word.within for time in word.within]
        for index in said:
            times += times_of(self._words[index])
            if self._doubts[index]:
                times += self._bounds(index)
        doubt = next(filter(None, (self._doubts[index] for index in said)), None)
        return Stretch(*self._with_frames(min(times), max(times), first, stop), doubt)

    def _bounds(self, index: int) -> tuple[float, float]:
        """The segment or the pause of a doubtful word and, if it cannot fit there, its neighbours too."""
        word = self._words[index]
        needed = max(_USUAL_WORD, _USUAL_LETTER * _letters(word))
        if word.within and self._doubts[index] in (Doubt.GUESSED, Doubt.MISSING):
            start, end = min(word.within), max(word.within)
            if end - start >= needed:
                return start, end
        anchors = self._anchors[word.speaker]
        before, after = bisect_left(anchors, index) - 1, bisect_right(anchors, index)
        earlier = self._words[anchors[before]] if before >= 0 else None
        later = self._words[anchors[after]] if after < len(anchors) else None
        # A guessed neighbour may itself be anywhere in its segment.
        start = (
            self._start if not earlier else min(times_of(earlier)) if earlier.guessed else earlier.end or 0.0
        )
        end = self._end if not later else max(times_of(later)) if later.guessed else later.start or 0.0
        # The pause is shared by all the words that stand in it.
        first = bisect_right(self._said, anchors[before]) if earlier else 0
        stop = bisect_left(self._said, anchors[after]) if later else len(self._said)
        if end - start >= max(needed, _USUAL_WORD * (stop - first)):
            return start, end
        edges = [start, end, *(time for other in (earlier, later) if other for time in times_of(other))]
        return min(*edges, end - needed), max(*edges, start + needed)

    def _with_frames(self, start: float, end: float, first: int, stop: int) -> tuple[float, float]:
        if not self._frame:
            return start, end
        anchors, reach = self._anchors[None], _FRAMES_INTO_PAUSE * self._frame
        before, after = bisect_left(anchors, first) - 1, bisect_left(anchors, stop)
        earlier = (self._words[anchors[before]].end or 0.0) if before >= 0 else self._start
        later = (self._words[anchors[after]].start or 0.0) if after < len(anchors) else self._end
        return min(start - self._frame, max(earlier, start - reach)), max(
            end + self._frame, min(later, end + reach)
        )
