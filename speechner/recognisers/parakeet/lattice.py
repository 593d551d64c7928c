"""The probability that a transducer gives to chosen pieces, summed over their alignments to some frames."""

from collections.abc import Sequence

import numpy as np

from speechner.recognisers.parakeet.network import Transducer

# What the prediction network gives after some pieces: its output and its state.
Prediction = Sequence[np.ndarray]


def after_reading(network: Transducer, pieces: Sequence[int], before: Prediction | None = None) -> Prediction:
    """The prediction once the pieces follow `before`, or the start of the passage."""
    prediction = before or network.predict(
        np.array([network.blank]), np.zeros((1, network.state_width), np.float32)
    )
    for piece in pieces:
        prediction = network.predict(np.array([piece]), prediction[1])
    return prediction


def log_probability(
    network: Transducer,
    frames: np.ndarray,
    prediction: Prediction,
    pieces: Sequence[int],
    *,
    is_last: bool,
    floor: float = -np.inf,
) -> float:
    """That of `pieces` coming first in `frames`, and of no other following if `is_last`.

    Alignments are dropped as soon as they fall under `floor`, so a wrong name costs only a piece or two.
    """
    count, durations = len(frames), network.durations
    moves = durations > 0
    # The log-probability of standing at each frame, or past the last, with the pieces so far emitted.
    reached = np.full(count + durations.max() + 1, -np.inf)
    reached[0] = 0.0
    for rank, piece in enumerate([*pieces, network.blank] if is_last else pieces):
        if reached.max() < floor:
            return -np.inf
        if rank:
            prediction = after_reading(network, [pieces[rank - 1]], prediction)
        first = int(np.argmax(reached[:count] >= floor))
        scores, duration_scores = network.join(frames[first:] + prediction[0])
        emitted = np.full_like(reached, -np.inf)
        for time, own, skips in zip(range(first, count), scores, duration_scores, strict=True):
            if reached[time] >= floor:
                landings, steps = time + durations, reached[time] + skips
                emitted[landings] = np.logaddexp(emitted[landings], steps + own[piece])
                waits = landings[moves]
                reached[waits] = np.logaddexp(reached[waits], steps[moves] + own[network.blank])
        if piece == network.blank:
            return float(np.logaddexp.reduce(reached[count:]))
        reached = emitted
    return float(np.logaddexp.reduce(reached))
