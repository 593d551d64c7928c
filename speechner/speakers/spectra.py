"""Short-time spectra of speech, a hundred frames a second."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, sparse

from speechner.audio.reading import SAMPLE_RATE

FRAME_RATE = 100
MEL_BANDS = 40
_FRAME = 400
_CEPSTRA = 20
# At each end of a telephone's range: mel bands inside it, bands outside it, and the least drop in decibels.
# They are 350 to 650 Hz against under 200 Hz, and 1.5 to 3 kHz against 4.5 to 7 kHz.
_TELEPHONE_EDGES = ((slice(4, 9), slice(0, 2), 5.0), (slice(18, 27), slice(33, 38), 18.0))


def frames_of(samples: np.ndarray) -> np.ndarray:
    """Frames of 25 ms. Frame `i` is centred on `i / FRAME_RATE` seconds."""
    return sliding_window_view(np.pad(samples, _FRAME // 2), _FRAME)[:: SAMPLE_RATE // FRAME_RATE]


def magnitudes(samples: np.ndarray) -> np.ndarray:
    """Shaped (frames, frequencies), with frequencies 40 Hz apart."""
    return np.abs(fft.rfft(frames_of(samples) * np.hanning(_FRAME + 1)[:-1].astype(np.float32)))


@cache
def _mel_filters() -> sparse.csr_array:
    from faster_whisper.feature_extractor import FeatureExtractor

    # A dense product would leave the threads of NumPy's BLAS spinning while the encoder runs.
    return sparse.csr_array(
        FeatureExtractor.get_mel_filters(SAMPLE_RATE, _FRAME, MEL_BANDS), dtype=np.float32
    )


def mel_energies(samples: np.ndarray) -> np.ndarray:
    """Shaped (frames, bands), on Slaney's scale and with no logarithm, as librosa gives them."""
    return (_mel_filters() @ np.square(magnitudes(samples)).T).T


def cepstra(samples: np.ndarray) -> np.ndarray:
    """Mel-frequency cepstral coefficients, shaped (frames, coefficients). The first is the level."""
    energies = mel_energies(samples)
    return fft.dct(np.log(energies + 1e-6 * energies.mean() + 1e-20), norm="ortho")[:, :_CEPSTRA]


def sounds_like_telephone(mean_cepstra: np.ndarray) -> np.ndarray:
    """For each row, whether its speech lacks both the lowest and the highest frequencies."""
    decibels = 10 / np.log(10) * fft.idct(mean_cepstra, n=MEL_BANDS, norm="ortho")
    edges = [
        decibels[:, inside].mean(axis=1) - decibels[:, outside].mean(axis=1) > drop
        for inside, outside, drop in _TELEPHONE_EDGES
    ]
    return np.logical_and(*edges)
