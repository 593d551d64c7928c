"""Giving each word to one of some known speakers, by the cheapest path through the passage."""

import numpy as np

from speechner.speakers.measuring import Measures, unit_vectors

# What a nat of cepstral likelihood is worth beside the distance between embeddings.
_CEPSTRAL_WEIGHT = 0.008
# A speaker's covariance is drawn towards that of all speakers, as if by this many frames.
_PRIOR_FRAMES = 100


def assign(words: Measures, speakers: Measures, change_costs: np.ndarray, spread: float) -> np.ndarray:
    """The speaker of each word. `change_costs[i]` is the price of a change of speaker before word `i`."""
    distances = 2 * (words.seconds[:, None] - words.embeddings @ unit_vectors(speakers.embeddings).T)
    costs = distances / spread + _CEPSTRAL_WEIGHT * _cepstral_costs(words.moments, speakers.moments)
    return _viterbi(costs, change_costs)


def _cepstral_costs(words: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """The negative log-likelihood of each word's frames under each speaker's Gaussian."""
    counts = speakers[:, :1, :1]
    means = speakers[:, 1:, :1] / counts
    scatters = speakers[:, 1:, 1:] - counts * means * means.transpose(0, 2, 1)
    identity = np.eye(scatters.shape[1])
    shared = (scatters.sum(axis=0) + identity) / counts.sum()
    covariances = (scatters + _PRIOR_FRAMES * shared) / (counts + _PRIOR_FRAMES)
    # The cost of a frame is a quadratic form in (1, cepstra), so that of a word is linear in its moments.
    centring = np.concatenate([-means, np.broadcast_to(identity, covariances.shape)], axis=2)
    forms = centring.transpose(0, 2, 1) @ np.linalg.solve(covariances, centring)
    forms[:, 0, 0] += np.linalg.slogdet(covariances)[1]
    return words.reshape(len(words), -1) @ forms.reshape(len(forms), -1).T / 2


def _viterbi(costs: np.ndarray, change_costs: np.ndarray) -> np.ndarray:
    totals = np.zeros(costs.shape[1])
    stays, leaders = np.empty(costs.shape, bool), np.empty(len(costs), int)
    for index, row in enumerate(costs):
        leaders[index] = totals.argmin()
        after_change = totals[leaders[index]] + change_costs[index]
        stays[index] = totals <= after_change
        totals = np.minimum(totals, after_change) + row
    path, speaker = np.empty(len(costs), int), totals.argmin()
    for index in reversed(range(len(costs))):
        path[index] = speaker
        if not stays[index, speaker]:
            speaker = leaders[index]
    return path
