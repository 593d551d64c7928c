"""Log spectrograms of power-normalised clips, linear or on the mel scale, every 10 ms."""

from functools import cache

import numpy as np
import torch

from speechner.acoustic.settings import FeatureSettings
from speechner.audio.reading import SAMPLE_RATE

HOP_SECONDS = 0.01
_HOP = round(HOP_SECONDS * SAMPLE_RATE)
# This is far below speech at unit power, yet above digital silence and a telephone's empty bands.
_POWER_FLOOR = 1e-4
_SILENCE_QUANTILE = 0.05
# An encoder needs this many samples to give one frame.
_SHORTEST_WAVEFORM = SAMPLE_RATE // 10


def _window_length(settings: FeatureSettings) -> int:
    return settings.window_ms * SAMPLE_RATE // 1000


def padding_frames(settings: FeatureSettings) -> int:
    return round(settings.padding_seconds / HOP_SECONDS)


def band_count(settings: FeatureSettings) -> int:
    return settings.mel_bands or _window_length(settings) // 2 + 1


def frame_count(samples: int, settings: FeatureSettings) -> int:
    return 1 + samples // _HOP + 2 * padding_frames(settings)


@cache
def _mel_filters(bands: int, bins: int) -> torch.Tensor:
    mels = 2595 * np.log10(1 + np.linspace(0, SAMPLE_RATE / 2, bins) / 700)
    step = mels[-1] / (bands + 1)
    centres = step * np.arange(1, bands + 1)
    return torch.from_numpy(np.maximum(0, 1 - np.abs(mels - centres[:, None]) / step)).float()


def _at_unit_power(samples: np.ndarray) -> torch.Tensor:
    signal = torch.tensor(samples if len(samples) else np.zeros(1), dtype=torch.float32)
    signal = signal - signal.mean()
    return signal / signal.square().mean().sqrt().clamp_min(1e-8)


def waveform_length(samples: int, settings: FeatureSettings) -> int:
    return max(samples + 2 * _HOP * padding_frames(settings), _SHORTEST_WAVEFORM)


def padded_waveform(samples: np.ndarray, settings: FeatureSettings) -> torch.Tensor:
    """What a pretrained encoder reads."""
    signal, before = _at_unit_power(samples), _HOP * padding_frames(settings)
    return torch.nn.functional.pad(
        signal, (before, waveform_length(len(signal), settings) - before - len(signal))
    )


def compute_features(samples: np.ndarray, settings: FeatureSettings) -> torch.Tensor:
    """(frames, bands), normalised over the clip alone, with silence added at both ends."""
    signal, length = _at_unit_power(samples), _window_length(settings)
    spectrum = torch.stft(
        signal, length, _HOP, window=torch.hann_window(length), pad_mode="constant", return_complex=True
    )
    power = spectrum.real.square() + spectrum.imag.square()
    if settings.mel_bands:
        power = _mel_filters(settings.mel_bands, len(power)) @ power
    features = (power + _POWER_FLOOR).log().T
    features = features - features.mean(dim=0)
    features = features / features.square().mean().sqrt().clamp_min(1e-3)
    quietest = features.mean(dim=1).argsort()[: 1 + int(_SILENCE_QUANTILE * len(features))]
    silence = features[quietest].mean(dim=0).expand(padding_frames(settings), -1)
    return torch.cat([silence, features, silence])
