"""Speaker encoders, which turn a short window of speech into a vector that depends on the voice."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from speechner.speakers.onnx_encoder import OnnxEncoder
from speechner.speakers.resemblyzer import Resemblyzer

DEFAULT_ENCODER = "resemblyzer"


class SpeakerEncoder(Protocol):
    """`spread` is the usual squared distance between the unit vectors of two windows of one voice.

    The thresholds of the clustering are multiples of it. With None, it is measured on each recording.
    """

    spread: float | None

    def prepare(self) -> Path:
        """Fetch the weights now, and give the folder that holds them."""

    def features(self, samples: np.ndarray) -> np.ndarray:
        """A row for each 10 ms of the 16 kHz samples."""

    def embed(self, windows: Sequence[np.ndarray]) -> np.ndarray:
        """A vector, of any length, for each run of rows of features."""


def open_encoder(source: str | os.PathLike[str] | SpeakerEncoder | None = None) -> SpeakerEncoder:
    """Open a speaker encoder. Its weights are fetched only when they are first needed.

    Args:
        source: `resemblyzer`, which is the default; an ONNX file; `OWNER/MODEL/FILE.onnx` on the Hugging Face
            hub; or an encoder of your own.

    Raises:
        UsageError: The source is none of these.
    """
    if source is None or source == DEFAULT_ENCODER:
        return Resemblyzer()
    return OnnxEncoder(os.fspath(source)) if isinstance(source, str | os.PathLike) else source
