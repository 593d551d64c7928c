"""Hidden units that are added to a head, to change its answer on a few words and on no others."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

UNITS = 64
_STEPS, _LEARNING_RATE, _WEIGHT_DECAY = 200, 0.01, 0.1
_TAUGHT_AT_ONCE, _KEPT_AT_ONCE = 128, 768
# How many kept words a taught one is worth.
_TAUGHT_WEIGHT = 10.0
# The noise on a taught word, in standard deviations of all words. It makes the word stand for those like it.
_NOISE = 1.5
# A new word is less like the taught ones than they are like themselves, so those are also shown this faint.
_FAINTEST = 0.35
# The cost of a unit that is active on a kept word. A silent unit changes nothing at all.
_ACTIVITY_COST = 0.02
_SHRINKAGE = 0.1
_CONTEXT_GAIN, _OUTPUT_GAIN = 20.0, 4.0


class Words(NamedTuple):
    """A row per word: what the head reads, the logits that it gives today, and a weight for each tag."""

    inputs: np.ndarray
    logits: np.ndarray
    targets: np.ndarray


class Units(NamedTuple):
    hidden_weight: np.ndarray
    hidden_bias: np.ndarray
    output_weight: np.ndarray

    @classmethod
    def silent(cls, inputs: int, tags: int) -> "Units":
        return cls(np.zeros((UNITS, inputs)), np.zeros(UNITS), np.zeros((tags, UNITS)))


def train_units(taught: Words, kept: Words, width: int, seed: int) -> Units:
    """`taught.targets` marks the right tags, and `kept.targets` is the distribution to keep.

    The first `width` inputs are a word's vector, and the others its context. Only taught tags get weights.
    """
    generator = torch.Generator().manual_seed(seed)
    mean, whitening = _whitening(torch.from_numpy(kept.inputs), torch.from_numpy(taught.inputs), width)
    (lessons, lesson_logits, right), (others, other_logits, distributions) = (
        ((torch.from_numpy(inputs) - mean) @ whitening, torch.from_numpy(logits), torch.from_numpy(targets))
        for inputs, logits, targets in (taught, kept)
    )
    movable = right.any(dim=0)
    hidden = (0.1 * torch.randn(UNITS, len(mean), generator=generator)).requires_grad_()
    bias = torch.zeros(UNITS, requires_grad=True)
    output = torch.zeros(len(movable), UNITS, requires_grad=True)
    optimiser = torch.optim.AdamW([hidden, bias, output], _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)

    def weights() -> tuple[Tensor, Tensor]:
        return hidden / width**0.5, _OUTPUT_GAIN * output * movable[:, None]

    def run(inputs: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
        first, second = weights()
        activity = (inputs @ first.T + bias).relu()
        return activity, (logits + activity @ second.T).log_softmax(dim=1)

    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(1, 2 * (1 - step / _STEPS))
        rows = torch.randint(len(lessons), (_TAUGHT_AT_ONCE,), generator=generator)
        noisy = lessons[rows]
        noisy[:, :width] *= torch.empty(len(rows), 1).uniform_(_FAINTEST, 1, generator=generator)
        noisy[:, :width] += _NOISE * torch.randn(len(rows), width, generator=generator)
        _, log_probs = run(noisy, lesson_logits[rows])
        loss = -log_probs.masked_fill(~right[rows], -torch.inf).logsumexp(dim=1).mean()
        if len(others):
            rows = torch.randint(len(others), (_KEPT_AT_ONCE,), generator=generator)
            activity, log_probs = run(others[rows], other_logits[rows])
            drift = _ACTIVITY_COST * activity.sum(dim=1) - (distributions[rows] * log_probs).sum(dim=1)
            loss = loss + drift.mean() * len(others) / (_TAUGHT_WEIGHT * len(lessons))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    with torch.no_grad():
        first, second = weights()
        first = first @ whitening.T
        return Units(first.numpy(), (bias - first @ mean).numpy(), second.numpy())


def _whitening(kept: Tensor, taught: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The mean, and a matrix that gives the vectors unit variance in every direction.

    What sets a few words apart then counts by how rare it is, as in linear discriminant analysis.
    """
    inputs = torch.cat([kept, taught])
    mean = inputs.mean(dim=0)
    mean[width:] = 0
    covariance = inputs[:, :width].T.cov(correction=0)
    variances, directions = torch.linalg.eigh(covariance)
    scales = (variances.clamp(min=0) + _SHRINKAGE * covariance.diag().median() + 1e-3).rsqrt()
    return mean, torch.block_diag(directions * scales, _CONTEXT_GAIN * torch.eye(len(mean) - width))
