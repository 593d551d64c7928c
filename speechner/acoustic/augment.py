"""Speed perturbation and SpecAugment. The caller's generator makes them repeatable."""

import numpy as np
import torch

from speechner.acoustic.features import HOP_SECONDS
from speechner.acoustic.settings import AugmentSettings


def change_speed(samples: np.ndarray, speed: float) -> np.ndarray:
    """Play faster or slower, pitch included."""
    return np.interp(np.arange(0, len(samples), speed), np.arange(len(samples)), samples).astype(np.float32)


def mask_features(
    features: torch.Tensor,
    settings: AugmentSettings,
    random: np.random.Generator,
    frame_seconds: float = HOP_SECONDS,
) -> None:
    """Set random bands and stretches to the clip's mean, in place."""
    frames, bands = features.shape

    def stretch(size: int, longest: float) -> slice:
        length = int(random.integers(min(size, int(longest)) + 1))
        start = int(random.integers(size - length + 1))
        return slice(start, start + length)

    for _ in range(settings.frequency_masks):
        features[:, stretch(bands, settings.frequency_mask_share * bands)] = 0
    for _ in range(round(settings.time_masks_per_second * frames * frame_seconds)):
        features[stretch(frames, settings.time_mask_seconds / frame_seconds)] = 0
