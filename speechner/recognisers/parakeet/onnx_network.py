"""Parakeet on a CPU: its encoder in 8-bit integers, run by ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from speechner.recognisers.parakeet.network import Transducer
from speechner.storage.onnx_session import open_session


class OnnxNetwork(Transducer):
    # Larger batches fall out of the processor's cache, and smaller ones read the weights too often.
    batch_seconds = 24.0

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._subsampler, self._encoder, self._predictor, self._joint = (
            open_session(folder / f"{name}.onnx") for name in ("subsampler", "encoder", "predictor", "joint")
        )

    def encode(self, features: Sequence[np.ndarray]) -> list[np.ndarray]:
        frames = [self._subsampler.run(None, {"features": each[None, None]})[0] for each in features]
        lengths = np.array([len(each) for each in frames])
        longest, ends = lengths.max(), lengths.cumsum()
        times = np.arange(longest)
        mask = times < lengths[:, None]
        inputs = {
            "frames": np.concatenate(frames),
            # The row of each phrase's frames, and the way back from that padded table to the rows.
            "by_phrase": ((ends - lengths)[:, None] + times) * mask,
            "places": np.flatnonzero(mask),
            "mask": mask[..., None].astype(np.float32),
            "distances": _sinusoids(np.arange(longest - 1, -longest, -1), frames[0].shape[1]),
            # Where the score of query i for key j lies among the scores by query and distance.
            "shift": times[:, None] * (2 * longest - 1) + longest - 1 - times[:, None] + times,
        }
        return np.split(self._encoder.run(None, inputs)[0], ends[:-1])

    def predict(self, pieces: np.ndarray, states: np.ndarray) -> Sequence[np.ndarray]:
        return self._predictor.run(None, {"pieces": pieces, "state": states})

    def join(self, summed: np.ndarray) -> Sequence[np.ndarray]:
        return self._joint.run(None, {"summed": summed})


def _sinusoids(positions: np.ndarray, width: int) -> np.ndarray:
    angles = positions[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(-1, width).astype(np.float32)
