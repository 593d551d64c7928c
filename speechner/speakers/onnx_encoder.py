"""Any other speaker encoder, as an ONNX file in the form that WeSpeaker and 3D-Speaker publish."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from speechner.audio.reading import SAMPLE_RATE
from speechner.errors import SpeechnerError, UsageError, require
from speechner.recognisers.recognition import ModelError
from speechner.speakers.spectra import FRAME_RATE
from speechner.storage.onnx_session import open_session

_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.onnx)")
_BANDS = 80
_HOP = SAMPLE_RATE // FRAME_RATE


class OnnxEncoder:
    """The network takes 80 Kaldi filter banks, shaped (batch, frames, 80), or samples, (batch, samples)."""

    # It differs from one network to the next, so it is measured on each recording.
    spread: float | None = None

    def __init__(self, source: str) -> None:
        self._source = source
        self._on_hub = None if Path(source).is_file() else _ON_THE_HUB.fullmatch(source)
        if not self._on_hub and not Path(source).is_file():
            raise UsageError(
                f"there is no speaker model {source}: give resemblyzer, an ONNX file, "
                "or OWNER/MODEL/FILE.onnx for a file on the Hugging Face hub"
            )

    def prepare(self) -> Path:
        """Fetch the file now, and give its folder. Raises `ModelError` if it is no speaker encoder."""
        self.embed([self.features(np.zeros(SAMPLE_RATE, np.float32))])
        return self._path.parent

    def features(self, samples: np.ndarray) -> np.ndarray:
        if self._takes_samples:
            return np.pad(samples, (0, _HOP - len(samples) % _HOP)).reshape(-1, _HOP)
        kaldi = require("kaldi_native_fbank", "speakers")
        options = kaldi.FbankOptions()
        options.frame_opts.dither, options.frame_opts.snip_edges, options.mel_opts.num_bins = 0, False, _BANDS
        banks = kaldi.OnlineFbank(options)
        banks.accept_waveform(SAMPLE_RATE, samples * 32768)
        banks.input_finished()
        return np.stack([banks.get_frame(index) for index in range(banks.num_frames_ready)])

    def embed(self, windows: Sequence[np.ndarray]) -> np.ndarray:
        # These networks take no lengths, so padding a batch would change their result.
        name = self._session.get_inputs()[0].name
        inputs = (rows.ravel() if self._takes_samples else rows - rows.mean(axis=0) for rows in windows)
        try:
            return np.stack([self._session.run(None, {name: item[None]})[-1].ravel() for item in inputs])
        # ONNX Runtime's errors share no narrower class.
        except Exception as error:
            raise self._unsuitable() from error

    @cached_property
    def _takes_samples(self) -> bool:
        shapes = [item.shape for item in self._session.get_inputs()]
        if len(shapes) != 1 or not (len(shapes[0]) == 2 or shapes[0][2:] == [_BANDS]):
            raise self._unsuitable()
        return len(shapes[0]) == 2

    @cached_property
    def _session(self) -> Any:
        path = self._path
        try:
            return open_session(path)
        except SpeechnerError as error:
            raise ModelError(
                f"the speaker model {self._source} is not an ONNX file, or is damaged"
            ) from error

    @cached_property
    def _path(self) -> Path:
        if not self._on_hub:
            return Path(self._source)
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        repo, name = self._on_hub.groups()
        try:
            cached = try_to_load_from_cache(repo, name)
            return Path(cached if isinstance(cached, str) else hf_hub_download(repo, name))
        # The class of a network error changes with the client's version.
        except Exception as error:
            raise ModelError(
                f"the speaker model {self._source} is not a file here, "
                f"and could not be fetched from the Hugging Face hub ({type(error).__name__})"
            ) from error

    def _unsuitable(self) -> ModelError:
        return ModelError(
            f"{self._source} is not a speaker encoder that speechner can run: it must give one vector "
            f"for one input of any length, shaped (batch, frames, {_BANDS}) for filter banks "
            "or (batch, samples)"
        )
