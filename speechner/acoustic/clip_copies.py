"""16 kHz copies of the clips that are slow to read, so that training decodes and resamples each only once."""

import io
import logging
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from speechner.audio.reading import read_samples
from speechner.errors import SpeechnerError
from speechner.storage.atomic import write_bytes
from speechner.storage.digests import digest_of, file_state

log = logging.getLogger(__name__)

# Checkpoints need the disk more than copies do.
_SPARE_BYTES = 5 * 10**9
_LARGEST = float(np.finfo(np.float16).max)


class Clip(NamedTuple):
    """A stretch of a recording, as a manifest gives it."""

    audio: Path
    offset: float
    duration: float | None

    def digest(self) -> str:
        """It changes when the file does. Raises `OSError` if there is no such file."""
        return digest_of([*file_state(self.audio.resolve()), self.offset, self.duration])


class ClipCopy(NamedTuple):
    """Its samples are the same whether or not it could be kept on disk. `name` is the clip's digest."""

    clip: Clip
    folder: Path
    name: str

    def samples(self) -> np.ndarray:
        with suppress(OSError, ValueError, EOFError):
            return np.load(self._path).astype(np.float32)
        return self.keep(read_samples(*self.clip))

    def keep(self, samples: np.ndarray) -> np.ndarray:
        # Unlike integers, floats keep their precision in a very quiet recording.
        halves = samples.clip(-_LARGEST, _LARGEST).astype(np.float16)
        np.save(content := io.BytesIO(), halves)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if shutil.disk_usage(self.folder).free > _SPARE_BYTES:
                write_bytes(self._path, content.getvalue())
            else:
                _warn_of_no_room(self.folder)
        except (OSError, SpeechnerError):
            _warn_of_no_room(self.folder)
        return halves.astype(np.float32)

    @property
    def _path(self) -> Path:
        # The suffix is the format's version.
        return self.folder / self.name[:2] / f"{self.name}.v1.npy"


@cache
def _warn_of_no_room(folder: Path) -> None:
    log.warning("%s is nearly full or read-only, so some clips are decoded again in every epoch", folder)
