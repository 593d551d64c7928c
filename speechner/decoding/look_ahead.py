"""The look-ahead: what later frames say of a hypothesis. It ranks the beam, and is no part of the score.

Without it, a good hypothesis could be pruned before its evidence arrives. An opening tag is confirmed by its
close, which may come a second later, and a word is scored by the language model only once it ends.
"""

from typing import NamedTuple

import numpy as np

from speechner.annotation.transcript import MAX_DEPTH
from speechner.decoding.units import Units

# Deeper hypotheses are rare, and share the last value.
_DEPTHS = 6
_MIN_FACTOR = 1e-12
# Roughly the factor that the language model and the bonus give to each kind of tag, as measured on dev.
_OPEN_FACTOR, _CLOSE_FACTOR = 0.4, 2.5
_MAX_WORD_END_PROBABILITY = 0.999


class LookAhead(NamedTuple):
    """`depth_factors` holds a factor of at most 1 for each number of open tags."""

    depth_factors: list[float]
    word_end_probability: float


def look_aheads(log_probs: np.ndarray, tried: np.ndarray, units: Units) -> list[LookAhead]:
    """The look-ahead of each frame, from the frames after it. `tried` masks the units that may be emitted."""
    # The probability that a unit starts in a frame, so that one that lasts two frames counts once.
    onsets = np.exp(log_probs[:, 1:])
    onsets[1:] *= 1 - onsets[:-1].clip(max=1)
    letters = len(units.pieces)
    tags = onsets[:, letters:] * tried[:, 1 + letters :]
    return list(map(LookAhead, _depth_factors(tags), _word_end_probabilities(onsets, units)))


def _depth_factors(tags: np.ndarray) -> list[list[float]]:
    """A backward pass over depths, which ignores labels and words. The last column is the closing tag."""
    opens, closes = tags[:, :-1].sum(axis=1).tolist(), tags[:, -1:].sum(axis=1).tolist()
    factors, by_frame = [1.0] + [_MIN_FACTOR] * MAX_DEPTH, []
    for opening, closing in zip(reversed(opens), reversed(closes), strict=True):
        by_frame.append(factors)
        if opening or closing:
            no_tag = max(1 - opening - closing, _MIN_FACTOR)
            neighbours = zip([0.0, *factors], factors[:_DEPTHS], factors[1:], strict=False)
            earlier = [
                no_tag * same + _OPEN_FACTOR * opening * deeper + _CLOSE_FACTOR * closing * shallower
                for shallower, same, deeper in neighbours
            ]
            best = max(earlier)
            factors = [value / best + _MIN_FACTOR for value in earlier]
            factors += factors[-1:] * (MAX_DEPTH + 1 - _DEPTHS)
    return by_frame[::-1]


def _word_end_probabilities(onsets: np.ndarray, units: Units) -> list[float]:
    """The probability that the next unit emitted is a tag, a space or the first piece of a word."""
    ends_word = np.array([not isinstance(item, str) or item[0] == " " for item in units.meanings[1:]])
    endings, totals = onsets[:, ends_word].sum(axis=1).tolist(), onsets.sum(axis=1).tolist()
    probability, by_frame = 1.0, []
    for ending, any_unit in zip(reversed(endings), reversed(totals), strict=True):
        by_frame.append(min(probability, _MAX_WORD_END_PROBABILITY))
        probability = ending + max(1 - any_unit, 0.0) * probability
    return by_frame[::-1]
