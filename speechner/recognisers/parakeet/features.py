"""The log-mel spectrogram that Parakeet was trained on, normalised over each phrase."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from speechner.audio.reading import SAMPLE_RATE

HOP = 160
_WINDOW = 400
_FFT = 512
_PRE_EMPHASIS = 0.97
_FLOOR = 2.0**-24


def log_mel(samples: np.ndarray, bands: int) -> np.ndarray:
    """Shaped (frames, bands), with a frame every 10 ms."""
    emphasised = np.append(samples[:1], samples[1:] - _PRE_EMPHASIS * samples[:-1])
    frames = sliding_window_view(np.pad(emphasised, _WINDOW // 2), _WINDOW)[::HOP][: len(samples) // HOP]
    powers = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW).astype(np.float32), _FFT)) ** 2
    bins, weights = _mel_filters(bands)
    # A matrix product would wake BLAS's threads, which then spin while the encoder works.
    logs = np.log((powers[:, bins] * weights).sum(axis=2) + _FLOOR)
    return ((logs - logs.mean(axis=0)) / (logs.std(axis=0, ddof=1) + 1e-5)).astype(np.float32)


@cache
def _mel_filters(bands: int) -> tuple[np.ndarray, np.ndarray]:
    """The FFT bins of each of Slaney's triangles, and their weights. Their libraries are slow to import."""
    # The scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    low, peak, high = edges[:-2, None], edges[1:-1, None], edges[2:, None]
    hertz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)).clip(min=0)
    bins = np.argsort(-triangles, axis=1)[:, : np.count_nonzero(triangles, axis=1).max()]
    return bins, np.take_along_axis(triangles * 2 / (high - low), bins, axis=1).astype(np.float32)
