"""From samples of any type and number of channels to one channel of floats."""

import numpy as np

from speechner.errors import SpeechnerError

_SILENT_ENERGY_SHARE = 1e-4
_OPPOSED_CORRELATION = -0.3


def as_floats(samples: np.ndarray) -> np.ndarray:
    """Integers are scaled so that their type's range becomes -1 to 1."""
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    full_scale = 2.0 ** (8 * samples.dtype.itemsize - 1)
    floats = samples.astype(np.float32) / np.float32(full_scale)
    return floats - 1 if samples.dtype.kind == "u" else floats


class Downmixer:
    """Takes consecutive blocks shaped (frames, channels). `channel` counts from 1; None mixes them all.

    A plain mean would cancel channels of opposite polarity, and halve one that has a silent neighbour.
    """

    def __init__(self, name: str, channel: int | None) -> None:
        self._name = name
        self._channel = channel
        self._energies = np.zeros(0)

    def __call__(self, block: np.ndarray) -> np.ndarray:
        count = block.shape[1]
        if self._channel is not None:
            if not 1 <= self._channel <= count:
                has = "1 channel" if count == 1 else f"channels 1 to {count}"
                raise SpeechnerError(f"{self._name}: no channel {self._channel}; it has {has}")
            block = block[:, self._channel - 1 : self._channel]
        if not np.isfinite(block).all():
            raise SpeechnerError(f"{self._name}: some samples are NaN or infinite")
        if block.shape[1] == 1 or not block.any():
            return np.ascontiguousarray(block[:, 0])
        return np.einsum("fc,c->f", block, self._weights(block))

    def _weights(self, block: np.ndarray) -> np.ndarray:
        centred = block - block.mean(axis=0, dtype=np.float64) if len(block) else block
        covariance = np.einsum("fc,fd->cd", centred, centred)
        energies = covariance.diagonal()
        self._energies = energies + (self._energies if len(self._energies) == len(energies) else 0)
        live = self._energies >= _SILENT_ENERGY_SHARE * self._energies.max()
        loudest = energies.argmax()
        opposed = covariance[loudest] < _OPPOSED_CORRELATION * np.sqrt(energies * energies[loudest])
        signs = np.where(opposed == opposed[live.argmax()], 1, -1)
        return (signs / live.sum()).astype(np.float32)
