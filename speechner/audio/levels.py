"""Bringing quiet and loud speech to one level."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FRAME = 512
# How far, in frames, a gain looks on each side: about a second for the loudest frame, then a short ramp.
_PEAK_REACH = 32
_RAMP_REACH = 8
REACH = _PEAK_REACH + _RAMP_REACH

_TARGET_LEVEL = 0.15
_MAX_GAIN = 1000.0
_STEADY_RATIO = 1.5
_NARROWBAND_SHARE = 1e-6


def _around(values: np.ndarray, reach: int) -> np.ndarray:
    return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)


def levelled(samples: np.ndarray) -> np.ndarray:
    """With a slowly changing gain that gives the loudest frame of any two seconds the same level."""
    if not len(samples):
        return samples
    frames = np.pad(samples, (0, -len(samples) % FRAME), mode="edge").reshape(-1, FRAME)
    peaks = _around(frames.std(axis=1, dtype=np.float64), _PEAK_REACH).max(axis=1)
    log_gains = np.log(_TARGET_LEVEL / np.maximum(peaks, _TARGET_LEVEL / _MAX_GAIN))
    gains = np.exp(_around(log_gains, _RAMP_REACH).mean(axis=1))
    # A constant offset, which cheap recorders add, would be amplified with the speech.
    offsets = _around(frames.mean(axis=1, dtype=np.float64), _RAMP_REACH).mean(axis=1)
    positions, centres = np.arange(len(samples)), (np.arange(len(frames)) + 0.5) * FRAME
    centred = samples - np.interp(positions, centres, offsets)
    return (centred * np.interp(positions, centres, gains)).astype(np.float32)


def is_narrowband(samples: np.ndarray) -> bool:
    """Whether 16 kHz samples hold next to nothing above 4.5 kHz, as after a telephone or an 8 kHz file."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    powers = (np.abs(np.fft.rfft(frames * np.hanning(FRAME))) ** 2).sum(axis=0)
    return bool(powers[FRAME * 9 // 32 :].sum() <= _NARROWBAND_SHARE * powers.sum())


def is_steady(samples: np.ndarray) -> bool:
    """Whether a clip keeps one level, as silence, hiss or a tone does and speech never does."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    levels = frames.std(axis=1)
    return len(levels) < 3 or bool(levels.max() <= _STEADY_RATIO * np.quantile(levels, 0.1))
