"""What each word of a passage sounds like: a speaker embedding, and the moments of its cepstra.

Embeddings tell voices apart but need more than a second of speech, so they blur a change of speaker.
Cepstra say less about the voice, but belong to the word alone, and so they place the change.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from speechner.speakers.encoders import SpeakerEncoder
from speechner.speakers.excerpts import Excerpts
from speechner.speakers.spectra import FRAME_RATE, cepstra
from speechner.speakers.words import SpokenWord

PAUSE_SECONDS = 0.28

# Lengths in frames.
_WINDOW = 160
_HOP = 45
_SHORTEST_PHRASE = 20
_SHORTEST_WORD = 6
_LONGEST_WORD = 200
_BATCH = 32


@dataclass(frozen=True)
class Measures:
    """Sums over speech, a row for each word or each speaker, so that rows can be added.

    `seconds` is the length of the speech, less for that heard only in short windows. `embeddings` are
    weighted by it. `moments` holds the sum of `outer(x, x)` over frames, where `x` is 1 and then the cepstra.
    """

    seconds: np.ndarray
    embeddings: np.ndarray
    moments: np.ndarray

    def __len__(self) -> int:
        return len(self.seconds)

    def __add__(self, other: "Measures") -> "Measures":
        """The rows of both."""
        return Measures(*map(np.concatenate, zip(self._arrays, other._arrays, strict=True)))

    def summed_by(self, groups: np.ndarray) -> "Measures":
        """A row for each group. The groups are numbered from 0, and none is empty."""
        order = np.argsort(groups, kind="stable")
        firsts = np.flatnonzero(np.diff(groups[order], prepend=-1))
        return Measures(*(np.add.reduceat(array[order], firsts) for array in self._arrays))

    @property
    def mean_cepstra(self) -> np.ndarray:
        return self.moments[:, 0, 1:] / self.moments[:, 0, :1]

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.seconds, self.embeddings, self.moments


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def measure(words: Sequence[SpokenWord], audio: Excerpts, encoder: SpeakerEncoder) -> Measures:
    """A row for each word. The words are in order of time."""
    spans = _frame_spans(words)
    features, windows, moments = [], [], []
    for first, stop in pairwise([0, *_phrase_breaks(words, spans), len(words)]):
        start = spans[first, 0]
        length = max(spans[first:stop, 1].max() - start, _SHORTEST_PHRASE)
        samples = audio.read(start / FRAME_RATE, (start + length) / FRAME_RATE)
        rows, frames = encoder.features(samples), np.insert(cepstra(samples).astype(float), 0, 1, axis=1)
        for left, right in _windows(length):
            features.append(rows[left:right])
            windows.append((start + left, start + right))
        moments += [frames[left:right].T @ frames[left:right] for left, right in spans[first:stop] - start]
    shares = _shares(spans, np.array(windows))
    heard_in = shares @ np.diff(windows).ravel()
    seconds = np.diff(spans).ravel() / FRAME_RATE * np.minimum(1, heard_in / _WINDOW)
    return Measures(seconds, seconds[:, None] * (shares @ _embedded(features, encoder)), np.array(moments))


def _frame_spans(words: Sequence[SpokenWord]) -> np.ndarray:
    spans = np.round(np.array([(word.start, word.end) for word in words]) * FRAME_RATE).astype(int)
    # A recogniser may give a word no length, or stretch it over a silence.
    spans[:, 1] = np.clip(spans[:, 1], spans[:, 0] + _SHORTEST_WORD, spans[:, 0] + _LONGEST_WORD)
    return spans


def _phrase_breaks(words: Sequence[SpokenWord], spans: np.ndarray) -> list[int]:
    """Speakers mostly change at a pause or after a sentence, so no window spans one."""
    pauses = (spans[1:, 0] - spans[:-1, 1]) / FRAME_RATE
    return [at + 1 for at, pause in enumerate(pauses) if pause >= PAUSE_SECONDS or words[at].ends_sentence]


def _windows(length: int) -> list[tuple[int, int]]:
    if length <= _WINDOW + _HOP // 2:
        return [(0, length)]
    starts = np.linspace(0, length - _WINDOW, math.ceil((length - _WINDOW) / _HOP) + 1).astype(int)
    return [(start, start + _WINDOW) for start in starts]


def _embedded(features: Sequence[np.ndarray], encoder: SpeakerEncoder) -> np.ndarray:
    # Windows of like length share a batch, so that little of it is padding.
    order = np.argsort([len(rows) for rows in features], kind="stable")
    batches = np.array_split(order, math.ceil(len(order) / _BATCH))
    vectors = np.concatenate([encoder.embed([features[index] for index in batch]) for batch in batches])
    return unit_vectors(vectors[np.argsort(order)])


def _shares(spans: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """How much each window counts for each word: most where the word is in the middle of it."""
    starts, ends = windows.T
    overlaps = np.maximum(0, np.minimum(spans[:, 1:], ends) - np.maximum(spans[:, :1], starts))
    places = np.clip((spans.mean(axis=1, keepdims=True) - starts) / (ends - starts), 0.03, 0.97)
    weights = overlaps * places * (1 - places)
    return weights / weights.sum(axis=1, keepdims=True)
