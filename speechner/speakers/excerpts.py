"""Reading stretches of a recording in one pass, holding no more than the stretch at hand."""

from dataclasses import replace

import numpy as np

from speechner.audio.reading import SAMPLE_RATE, AudioReader, Recording


class Excerpts:
    """Times count from the start of the file. No excerpt may start before the one that was read last."""

    def __init__(self, recording: Recording) -> None:
        # Naming the track spares the user a second warning that the file has several.
        self._blocks = iter(AudioReader(replace(recording, track=recording.track or 1)))
        self._held = np.zeros(0, np.float32)
        self._position = round(recording.offset * SAMPLE_RATE)

    def read(self, start: float, end: float) -> np.ndarray:
        """The samples between two times. They are zeros where that is outside the recording."""
        first, stop = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
        while True:
            passed = min(max(0, first - self._position), len(self._held))
            self._held, self._position = self._held[passed:], self._position + passed
            if self._position + len(self._held) >= stop or (block := next(self._blocks, None)) is None:
                break
            self._held = np.concatenate([self._held, block])
        samples = np.zeros(stop - first, np.float32)
        early = max(0, self._position - first)
        found = self._held[: max(0, len(samples) - early)]
        samples[early : early + len(found)] = found
        return samples
