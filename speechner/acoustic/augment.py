"""Random changes to training clips, by torchaudio. The caller's generator makes them repeatable.

torchaudio fails to load beside a PyTorch of another build. Each function then changes nothing.
"""

import importlib
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch

from speechner.acoustic.features import HOP_SECONDS
from speechner.acoustic.settings import AugmentSettings
from speechner.audio.reading import SAMPLE_RATE

log = logging.getLogger(__name__)

# Speeds come in hundredths, so that a few small filters serve every clip.
_SPEED_STEPS = 100
# torchaudio's default of 6 leaves an audible image of high tones.
_FILTER_WIDTH = 16
_SIGNAL_TO_NOISE_DECIBELS = (5, 30)
# The time in which a room's echo falls by 60 dB, and how far the direct sound stands above that echo.
_REVERBERATION_SECONDS, _DIRECT_DECIBELS = (0.15, 0.7), (0, 12)
_TELEPHONE_RATE, _TELEPHONE_LOWEST_HERTZ = 8000, 300


@cache
def _torchaudio() -> Any:
    """The module, or the error that importing it gave."""
    try:
        return importlib.import_module("torchaudio")
    except (ImportError, OSError, RuntimeError) as error:
        return error


def _is_missing() -> bool:
    return isinstance(_torchaudio(), Exception)


@cache
def warn_if_unavailable() -> None:
    if _is_missing():
        log.warning(
            "training goes on without augmentation, since torchaudio cannot be loaded (%s). Install it from "
            "the same place as PyTorch: `pip install --force-reinstall torch torchaudio`, and for the CPU "
            "builds add `--index-url https://download.pytorch.org/whl/cpu`",
            str(_torchaudio()).partition("\n")[0],
        )


@cache
def _resampler(rate: int, new_rate: int) -> Callable[[torch.Tensor], torch.Tensor]:
    return _torchaudio().transforms.Resample(rate, new_rate, lowpass_filter_width=_FILTER_WIDTH)


def change_speed(samples: np.ndarray, speed: float) -> np.ndarray:
    """Play faster or slower, pitch included. The speed is rounded to hundredths."""
    signal = torch.tensor(samples, dtype=torch.float32)
    steps = round(speed * _SPEED_STEPS)
    if len(samples) and steps != _SPEED_STEPS and not _is_missing():
        signal = _resampler(steps, _SPEED_STEPS)(signal)
    return signal.numpy()


def _gaussian(length: int, random: np.random.Generator) -> torch.Tensor:
    return torch.from_numpy(random.standard_normal(length, np.float32))


def _reverberated(signal: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """The room's response is noise that dies away. The direct sound is not delayed, so times still hold."""
    length = int(random.uniform(*_REVERBERATION_SECONDS) * SAMPLE_RATE)
    response = _gaussian(length, random) * torch.logspace(0, -3, length)
    response[0] = response.norm() * 10 ** (random.uniform(*_DIRECT_DECIBELS) / 20)
    return _torchaudio().functional.fftconvolve(signal, response / response.norm())[: len(signal)]


def _noisy(signal: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    functional = _torchaudio().functional
    # The pole takes the noise from white to a low rumble.
    poles, zeros = torch.tensor([1, -random.uniform(0, 0.98)]), torch.tensor([1.0, 0])
    noise = functional.lfilter(_gaussian(len(signal), random), poles, zeros, clamp=False)
    return functional.add_noise(signal, noise, torch.tensor(random.uniform(*_SIGNAL_TO_NOISE_DECIBELS)))


def _on_the_telephone(signal: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    # torchaudio's filters clip at 1.
    scale = 4 * signal.abs().max()
    narrow = _resampler(SAMPLE_RATE, _TELEPHONE_RATE)(signal / scale)
    narrow = _torchaudio().functional.highpass_biquad(narrow, _TELEPHONE_RATE, _TELEPHONE_LOWEST_HERTZ)
    return scale * _resampler(_TELEPHONE_RATE, SAMPLE_RATE)(narrow)[: len(signal)]


def degrade(samples: np.ndarray, settings: AugmentSettings, random: np.random.Generator) -> np.ndarray:
    """At times in a room, in noise or on the telephone, in the order in which a voice meets them."""
    effects = (
        (settings.reverberation_share, _reverberated),
        (settings.noise_share, _noisy),
        (settings.telephone_share, _on_the_telephone),
    )
    for share, effect in effects:
        if share and random.random() < share and samples.any() and not _is_missing():
            samples = effect(torch.tensor(samples, dtype=torch.float32), random).numpy()
    return samples


def mask_features(
    features: torch.Tensor,
    settings: AugmentSettings,
    random: np.random.Generator,
    frame_seconds: float = HOP_SECONDS,
) -> None:
    """SpecAugment: set random bands and stretches to the clip's mean, in place."""
    frames, bands = features.shape
    time_masks = round(settings.time_masks_per_second * frames * frame_seconds)
    masks = [(1, settings.frequency_mask_share * bands)] * settings.frequency_masks
    masks += [(0, settings.time_mask_seconds / frame_seconds)] * time_masks
    if not masks or _is_missing():
        return
    # One row and one column are masked, since each call copies all that it is given.
    kept = [torch.ones(1, frames), torch.ones(1, bands)]
    # torchaudio draws from the global generator, which dropout must find as it left it.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.integers(2**63)))
        for axis, longest in masks:
            limit = min(int(longest) + 1, features.shape[axis])
            kept[axis] = _torchaudio().functional.mask_along_axis(kept[axis], limit, 0.0, 1)
    features.mul_(kept[0].T).mul_(kept[1])
