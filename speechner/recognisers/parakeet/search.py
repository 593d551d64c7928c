"""Greedy search through a transducer, for a batch of phrases at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from speechner.recognisers.parakeet.network import Transducer

# A piece is a rival if it has this share of the emitted piece's probability.
_RIVAL_SHARE = 0.05


class Emission(NamedTuple):
    """A piece, the frame at which it was emitted, and how many frames it lasts.

    `rivals` are the other likely pieces, each with its log-odds against this one.
    """

    piece: int
    frame: int
    frames: int
    probability: float
    rivals: tuple[tuple[int, float], ...] = ()


def greedy_search(network: Transducer, encoded: Sequence[np.ndarray]) -> list[list[Emission]]:
    """The pieces of each phrase. Every step moves all the phrases that are not finished."""
    count = len(encoded)
    frames, lengths = np.concatenate(encoded), np.array([len(each) for each in encoded])
    firsts = lengths.cumsum() - lengths
    times, stalled = np.zeros(count, int), np.zeros(count, int)
    predicted, states = network.predict(
        np.full(count, network.blank), np.zeros((count, network.state_width), np.float32)
    )
    found: list[list[Emission]] = [[] for _ in encoded]
    while len(rows := np.flatnonzero(times < lengths)):
        scores, duration_scores = network.join(frames[firsts[rows] + times[rows]] + predicted[rows])
        pieces, skips = scores.argmax(axis=1), network.durations[duration_scores.argmax(axis=1)]
        emitted = pieces != network.blank
        for index in np.flatnonzero(emitted):
            row, piece = rows[index], int(pieces[index])
            probability = math.exp(scores[index, piece])
            rivals = _rivals(scores[index], piece) if probability * (1 + _RIVAL_SHARE) < 1 else ()
            found[row].append(Emission(piece, int(times[row]), int(skips[index]), probability, rivals))
        if len(readers := rows[emitted]):
            predicted[readers], states[readers] = network.predict(pieces[emitted], states[readers])
        # A blank always moves on, as does a frame that has given too many pieces.
        skips = np.maximum(skips, ~emitted | (stalled[rows] + 1 >= network.max_pieces_per_frame))
        stalled[rows] = (stalled[rows] + 1) * (skips == 0)
        times[rows] += skips
    return found


def _rivals(scores: np.ndarray, piece: int) -> tuple[tuple[int, float], ...]:
    likely = np.flatnonzero(scores >= scores[piece] + math.log(_RIVAL_SHARE)).tolist()
    return tuple((other, float(scores[other] - scores[piece])) for other in likely if other != piece)
