"""What the rest of a clip holds for a hypothesis. It ranks the beam, and is no part of the final score.

A tag is judged by its partner, which may come a second later, and a word by the language model once it ends.
"""

import numpy as np

from speechner.annotation.transcript import MAX_DEPTH
from speechner.decoding.units import Units

# Deeper hypotheses are rare, and share the last value.
_DEPTHS = 6
_HOPELESS = 1e-12
# Roughly what the language model and the bonus make of each kind of tag, as found on dev.
_OPEN_FACTOR, _CLOSE_FACTOR = 0.4, 2.5
_SUREST_END = 0.999

# A factor of at most 1 for each number of open tags, and the probability that the word at hand is complete.
Outlook = tuple[list[float], float]


def outlooks(log_probs: np.ndarray, tried: np.ndarray, units: Units) -> list[Outlook]:
    """For each frame, from those after it."""
    fresh = np.exp(log_probs[:, 1:])
    # A unit that lasts two frames is one unit.
    fresh[1:] *= 1 - fresh[:-1].clip(max=1)
    letters = len(units.pieces)
    tags = fresh[:, letters:] * tried[:, 1 + letters :]
    return list(zip(_by_depth(tags), _word_ends(fresh, units), strict=True))


def _by_depth(tags: np.ndarray) -> list[list[float]]:
    """A backward pass over depths, blind to labels and words. The last tag is the close."""
    opens, closes = tags[:, :-1].sum(axis=1).tolist(), tags[:, -1:].sum(axis=1).tolist()
    factors, found = [1.0] + [_HOPELESS] * MAX_DEPTH, []
    for opening, closing in zip(reversed(opens), reversed(closes), strict=True):
        found.append(factors)
        if opening or closing:
            staying = max(1 - opening - closing, _HOPELESS)
            neighbours = zip([0.0, *factors], factors[:_DEPTHS], factors[1:], strict=False)
            earlier = [
                staying * same + _OPEN_FACTOR * opening * deeper + _CLOSE_FACTOR * closing * shallower
                for shallower, same, deeper in neighbours
            ]
            best = max(earlier)
            factors = [value / best + _HOPELESS for value in earlier]
            factors += factors[-1:] * (MAX_DEPTH + 1 - _DEPTHS)
    return found[::-1]


def _word_ends(fresh: np.ndarray, units: Units) -> list[float]:
    """The probability that the next unit to be heard is a tag, a space or the first piece of a word."""
    ends_word = np.array([not isinstance(item, str) or item[0] == " " for item in units.meanings[1:]])
    endings, totals = fresh[:, ends_word].sum(axis=1).tolist(), fresh.sum(axis=1).tolist()
    chance, found = 1.0, []
    for ending, heard in zip(reversed(endings), reversed(totals), strict=True):
        found.append(min(chance, _SUREST_END))
        chance = ending + max(1 - heard, 0.0) * chance
    return found[::-1]
