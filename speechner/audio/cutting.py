"""Cutting a stream of any length into speech of bounded length, with flat memory."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from speechner.audio.detection import is_tone, non_silent_stretches, scored_frames
from speechner.audio.levels import FRAME
from speechner.audio.reading import SAMPLE_RATE

FRAME_SECONDS = FRAME / SAMPLE_RATE

# Speech needs a few frames above the first probability, and extends over those above the second.
_SURE = 0.5
_LIKELY = 0.3
_MIN_SURE_FRAMES = 3
_MIN_PAUSE_FRAMES = 6
_MARGIN_FRAMES = 12
# A group is closed at its longest pause once it is this full.
_FULL_SHARE = 0.8
_CLEAR_PAUSE_SECONDS = 0.7


@dataclass(frozen=True, eq=False)
class Phrase:
    """Speech between two pauses, with up to 0.4 s of each. `voiced` says which frames are the speech."""

    start: float
    samples: np.ndarray
    voiced: np.ndarray

    @property
    def duration(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    @property
    def end(self) -> float:
        return self.start + self.duration

    @property
    def speech_start(self) -> float:
        return self.start + int(self.voiced.argmax()) * FRAME_SECONDS

    @property
    def speech_end(self) -> float:
        return min(
            self.end, self.start + (len(self.voiced) - int(self.voiced[::-1].argmax())) * FRAME_SECONDS
        )


class Chunk(NamedTuple):
    start: float
    samples: np.ndarray


def speech_chunks(blocks: Iterable[np.ndarray], max_seconds: float) -> Iterator[Chunk]:
    """Unbroken pieces of the stream that hold all its speech, cut at pauses, with the samples unchanged.

    `start` is in seconds from the first block. A pause of more than 0.8 s always ends a chunk.
    """
    for group in grouped(phrases(blocks, max_seconds), max_seconds, unbroken=True):
        yield Chunk(group[0].start, np.concatenate([phrase.samples for phrase in group]))


def phrases(blocks: Iterable[np.ndarray], max_seconds: float) -> Iterator[Phrase]:
    """The speech of a stream. What runs for `max_seconds` with no pause is cut where it is weakest."""
    max_frames = int(max_seconds / FRAME_SECONDS)
    if max_frames <= 2 * _MARGIN_FRAMES:
        raise ValueError("a chunk must be allowed at least a second")
    for position, stretch in non_silent_stretches(blocks):
        yield from _PhraseFinder(position, max_frames).run(scored_frames(stretch))


def grouped(
    stream: Iterable[Phrase], max_seconds: float, *, unbroken: bool = False
) -> Iterator[list[Phrase]]:
    """Consecutive phrases that last at most `max_seconds` together, leaving out the time between them."""
    held: list[Phrase] = []
    for phrase in stream:
        if unbroken and held and not math.isclose(held[-1].end, phrase.start, rel_tol=0, abs_tol=1e-5):
            yield held
            held = []
        held.append(phrase)
        while len(held) > 1 and sum(each.duration for each in held) > max_seconds:
            count = _best_count(held, max_seconds)
            yield held[:count]
            held = held[count:]
    if held:
        yield held


def _best_count(held: Sequence[Phrase], max_seconds: float) -> int:
    lengths = np.cumsum([phrase.duration for phrase in held])
    counts = [count for count in range(1, len(held)) if lengths[count - 1] >= _FULL_SHARE * max_seconds]

    def pause(count: int) -> float:
        return min(_CLEAR_PAUSE_SECONDS, round(held[count].speech_start - held[count - 1].speech_end, 3))

    return max(reversed(counts), key=pause, default=len(held) - 1)


class _PhraseFinder:
    """Holds the frames that are not yet known to be in or out of a phrase."""

    def __init__(self, position: int, max_frames: int) -> None:
        self._position = position
        self._max_frames = max_frames
        self._frames: list[np.ndarray] = []
        self._probabilities: list[float] = []

    def run(self, scored: Iterable[tuple[np.ndarray, float]]) -> Iterator[Phrase]:
        pause = 0
        speaking = False
        for frame, probability in scored:
            if probability >= _LIKELY:
                if speaking and pause >= _MIN_PAUSE_FRAMES:
                    yield from self._release(len(self._frames) - min(pause // 2, _MARGIN_FRAMES))
                speaking, pause = True, 0
            else:
                pause += 1
            self._frames.append(frame)
            self._probabilities.append(probability)
            if speaking and pause >= 2 * _MARGIN_FRAMES:
                yield from self._release(len(self._frames) - _MARGIN_FRAMES)
                speaking = False
            elif not speaking:
                yield from self._release(len(self._frames) - _MARGIN_FRAMES)
            elif len(self._frames) > self._max_frames:
                yield from self._release(self._weakest())
        yield from self._release(len(self._frames) - max(0, pause - _MARGIN_FRAMES))

    def _weakest(self) -> int:
        """Where to cut, in the second half: a dip in the probability, or failing that in the energy."""
        energies = np.array([frame.std() for frame in self._frames])
        strengths = np.array(self._probabilities) + 0.2 * energies / (energies.max() or 1)
        first = self._max_frames // 2
        return first + int(np.convolve(strengths, np.ones(3), "same")[first:-1].argmin())

    def _release(self, count: int) -> Iterator[Phrase]:
        if count <= 0:
            return
        frames, probabilities = self._frames[:count], np.array(self._probabilities[:count])
        del self._frames[:count], self._probabilities[:count]
        sure = (
            frame for frame, p in zip(frames, probabilities, strict=True) if p >= _SURE and not is_tone(frame)
        )
        if len(list(islice(sure, _MIN_SURE_FRAMES))) == _MIN_SURE_FRAMES:
            yield Phrase(self._position / SAMPLE_RATE, np.concatenate(frames), probabilities >= _LIKELY)
        self._position += count * FRAME
