"""Greedy search through a transducer, for a batch of phrases at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from speechner.recognisers.parakeet.network import Transducer


class Emission(NamedTuple):
    """A piece, the frame at which it was emitted, and how many frames it lasts."""

    piece: int
    frame: int
    frames: int
    probability: float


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
            found[row].append(
                Emission(piece, int(times[row]), int(skips[index]), math.exp(scores[index, piece]))
            )
        if len(readers := rows[emitted]):
            predicted[readers], states[readers] = network.predict(pieces[emitted], states[readers])
        # A blank always moves on, as does a frame that has given too many pieces.
        skips = np.maximum(skips, ~emitted | (stalled[rows] + 1 >= network.max_pieces_per_frame))
        stalled[rows] = (stalled[rows] + 1) * (skips == 0)
        times[rows] += skips
    return found
