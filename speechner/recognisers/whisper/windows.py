"""Whisper's 30-second window, filled with phrases, and the way back from its time to the recording's."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from speechner.annotation.transcript import Word
from speechner.audio.cutting import FRAME_SECONDS, Phrase
from speechner.audio.levels import FRAME, levelled
from speechner.recognisers.whisper.cleaning import ends_clause, span_of

# Under 30, since each phrase is padded to whole frames.
WINDOW_SECONDS = 29.7

# Alignment runs a little ahead of speech detection: this much of a phrase may seem to be left over.
_TAIL_SECONDS = 0.3
_MIN_MISSED_SECONDS = 0.8
_GAP_FRAMES = 32


class Window:
    """Phrases joined without the silence between them, since the encoder's cost is per window."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.phrases = phrases
        self.samples = levelled(
            np.concatenate(
                [np.pad(each.samples, (0, -len(each.samples) % FRAME), "edge") for each in phrases]
            )
        )
        counts = [len(phrase.voiced) for phrase in phrases]
        self._firsts = np.cumsum([0, *counts])
        self._owners = np.repeat(np.arange(len(phrases)), counts)
        self._voiced = np.flatnonzero(np.concatenate([phrase.voiced for phrase in phrases]))

    @property
    def speech_seconds(self) -> float:
        return len(self._voiced) * FRAME_SECONDS

    def placed(self, words: Sequence[Word]) -> list[Word]:
        """Words timed in the window, now timed in the recording.

        Alignment leaves no gap, so a word also holds any pause or skipped speech next to it. That is cut off.
        """
        result: list[Word] = []
        homes: list[tuple[Phrase, Phrase]] = []
        previous_phrase = -1
        for word in words:
            opening = not result or ends_clause(result[-1].text)
            frames = self._frames_of(word, opening, previous_phrase)
            start, end = span_of(word)
            first, stop = frames[0] * FRAME_SECONDS, (frames[-1] + 1) * FRAME_SECONDS
            start = min(max(start, first), stop)
            end = min(max(end, start), stop)
            start, end = self._in_recording(start, frames[0]), self._in_recording(end, frames[-1])
            start = max(start, span_of(result[-1])[0]) if result else start
            result.append(replace(word, start=start, end=max(start, end)))
            previous_phrase = self._owners[frames[-1]]
            homes.append((self.phrases[self._owners[frames[0]]], self.phrases[previous_phrase]))
        return _widened(result, homes)

    def missed(self, words: Sequence[Word]) -> Iterator[list[Phrase]]:
        """Each stretch of speech that placed words leave uncovered, if it is long enough to be a sentence."""
        edges = [-math.inf, *(time for word in words for time in span_of(word)), math.inf]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if end - start >= _MIN_MISSED_SECONDS:
                parts = [part for phrase in self.phrases if (part := _part_of(phrase, start, end))]
                if sum(part.voiced.sum() for part in parts) * FRAME_SECONDS >= _MIN_MISSED_SECONDS:
                    yield parts

    def _frames_of(self, word: Word, opening: bool, previous_phrase: int) -> np.ndarray:
        """The voiced frames that belong to a word; the nearest one, if it falls in a pause."""
        start, end = (time / FRAME_SECONDS for time in span_of(word))
        voiced = self._voiced
        later = voiced[voiced + 1 > start]
        in_next = later[self._owners[later] > previous_phrase]
        starts_next = (
            opening and len(in_next) > 0 and len(later) - len(in_next) <= _TAIL_SECONDS / FRAME_SECONDS
        )
        if starts_next:
            voiced = later = in_next
        frames = later[later < end]
        if not len(frames):
            return voiced[[np.abs(voiced - (start if ends_clause(word.text) else end)).argmin()]]
        limit = math.ceil(_longest_seconds(word.text) / FRAME_SECONDS)
        frames = frames[-limit:] if opening else frames[:limit]
        owners = self._owners[frames]
        shares = np.bincount(owners)
        kept = owners == shares.argmax()
        # Only numbers and spelled words are said with pauses inside.
        if re.search(r"\d|\w[-.]\w", word.text):
            kept |= shares[owners] > _TAIL_SECONDS / FRAME_SECONDS
        return frames[kept]

    def _in_recording(self, time: float, frame: int) -> float:
        owner = self._owners[frame]
        phrase = self.phrases[owner]
        return float(min(phrase.end, phrase.start + time - self._firsts[owner] * FRAME_SECONDS))


def packed(passages: Sequence[Sequence[Phrase]]) -> list[list[Phrase]]:
    """The phrases of as few windows as will hold the passages, none of which is split."""
    windows: list[list[Phrase]] = []
    for passage in map(_followed_by_silence, passages):
        fitting = (
            window
            for window in windows
            if sum(phrase.duration for phrase in (*window, *passage)) <= WINDOW_SECONDS
        )
        if (window := next(fitting, None)) is None:
            windows.append(window := [])
        window += passage
    return windows


def _followed_by_silence(passage: Sequence[Phrase]) -> list[Phrase]:
    """Alignment is a little off, and must not give a word to a neighbour, which may be another file's."""
    *others, last = passage
    samples = np.pad(last.samples, (0, _GAP_FRAMES * FRAME), "edge")
    return [*others, Phrase(last.start, samples, np.pad(last.voiced, (0, _GAP_FRAMES)))]


def _widened(words: list[Word], homes: Sequence[tuple[Phrase, Phrase]]) -> list[Word]:
    """Words stretched over the free speech beside them, within the phrases where they start and end.

    Alignment gives part of a word to its punctuation, and sometimes all of a number, which is served first.
    """
    for index in sorted(range(len(words)), key=lambda index: not _is_number(words[index])):
        word, (first, last) = words[index], homes[index]
        start, end = span_of(word)
        slack = (
            max(0.0, _longest_seconds(word.text) - (end - start)) / 2 if _is_number(word) else _TAIL_SECONDS
        )
        earliest = max(start - slack, first.speech_start, span_of(words[index - 1])[1] if index else 0.0)
        following = span_of(words[index + 1])[0] if index + 1 < len(words) else math.inf
        if index + 1 < len(words) and _is_number(words[index + 1]) and homes[index + 1][0] is last:
            following = (end + following) / 2
        latest = min(end + slack, last.speech_end, following)
        words[index] = replace(word, start=min(start, earliest), end=max(end, latest))
    return words


def _is_number(word: Word) -> bool:
    return any(char.isdigit() for char in word.text)


def _longest_seconds(text: str) -> float:
    spoken_apart = len(re.findall(r"[\d%€$]|[A-Z]\b|[A-Z](?=[A-Z])", text))
    return 0.6 + 0.1 * len(text) + 0.5 * spoken_apart


def _part_of(phrase: Phrase, start: float, end: float) -> Phrase | None:
    """What a phrase holds between two times, unless that is only the edge of a neighbouring word."""
    first, stop = (
        round((min(max(time, phrase.start), phrase.end + FRAME_SECONDS) - phrase.start) / FRAME_SECONDS)
        for time in (start, end)
    )
    voiced = phrase.voiced[first:stop]
    if voiced.sum() < phrase.voiced.sum() and voiced.sum() * FRAME_SECONDS <= _TAIL_SECONDS:
        return None
    return Phrase(phrase.start + first * FRAME_SECONDS, phrase.samples[first * FRAME : stop * FRAME], voiced)
