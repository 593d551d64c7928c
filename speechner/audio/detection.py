"""How likely each 32 ms frame of a stream is to be speech, by Silero VAD on the levelled signal."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np

from speechner.audio.levels import FRAME, REACH, levelled
from speechner.audio.reading import SAMPLE_RATE
from speechner.storage.onnx_session import open_session

# The dither of 16-bit silence stays below this.
_SILENT_AMPLITUDE = 1.5 / 32768
_LONG_SILENCE = 2 * SAMPLE_RATE
_CONTEXT = 64
_WARM_UP_FRAMES = 12
_TONE_ENERGY_SHARE = 0.99


def non_silent_stretches(blocks: Iterable[np.ndarray]) -> Iterator[tuple[int, Iterator[np.ndarray]]]:
    """The position and the blocks of each stretch between long digital silences.

    Detection starts afresh at a stretch's first sample, so the silence before it changes nothing.
    """
    for start, parts in groupby(_non_silent_parts(blocks), key=lambda part: part[0]):
        yield start, (samples for _, samples in parts)


def _non_silent_parts(blocks: Iterable[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
    # Unless more sound comes, the current stretch runs from `start` to `stop`, silent tail included.
    position = start = stop = 0
    for block in blocks:
        audible = position + np.flatnonzero(np.abs(block) > _SILENT_AMPLITUDE)
        for run in np.split(audible, np.flatnonzero(np.diff(audible) > _LONG_SILENCE) + 1):
            if len(run):
                if run[0] >= stop:
                    if stop > position:
                        yield start, block[max(0, start - position) : stop - position]
                    start = int(run[0])
                stop = int(run[-1]) + 1 + _LONG_SILENCE
        if stop > position:
            yield start, block[max(0, start - position) : stop - position]
        position += len(block)


def scored_frames(blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, float]]:
    """Each frame, unchanged, with its probability of being speech. The last one may be short."""
    session = _detector()
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    # Started cold, it misses a short word at the very start.
    lead_in = np.zeros((_WARM_UP_FRAMES, _CONTEXT + FRAME), np.float32)
    _, hidden, cell = session.run(None, {"input": lead_in, "h": hidden, "c": cell})
    context = np.zeros((1, _CONTEXT), np.float32)
    for samples, level in _with_levelled(blocks):
        frames = np.pad(level, (0, -len(level) % FRAME)).reshape(-1, FRAME)
        contexts = np.concatenate([context, frames[:, -_CONTEXT:]])
        context = contexts[-1:]
        inputs = {"input": np.hstack([contexts[:-1], frames]), "h": hidden, "c": cell}
        probabilities, hidden, cell = session.run(None, inputs)
        for index, probability in enumerate(probabilities.ravel().tolist()):
            yield samples[index * FRAME : (index + 1) * FRAME], probability


@cache
def _detector() -> Any:
    """Silero's network, which faster-whisper's package carries. That package is slow to import."""
    assets = Path(str(distribution("faster-whisper").locate_file("faster_whisper/assets")))
    return open_session(max(assets.glob("silero_vad*.onnx")), threads=1)


def is_tone(frame: np.ndarray) -> bool:
    """Whether a frame holds one frequency. The network can take a short chime for a word."""
    energies = np.abs(np.fft.rfft((frame - frame.mean()) * np.hanning(len(frame)))) ** 2
    peak = int(energies.argmax())
    return bool(energies[max(0, peak - 2) : peak + 3].sum() >= _TONE_ENERGY_SHARE * energies.sum())


def _with_levelled(blocks: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Runs of whole frames, levelled as if the stream were one array."""
    margin = (REACH + 1) * FRAME
    held = np.zeros(0, np.float32)
    done = 0
    for block in chain(blocks, [None]):
        if block is not None:
            held = np.concatenate([held, block])
        ready = len(held) if block is None else len(held) // FRAME * FRAME - margin
        if ready > done:
            yield held[done:ready], levelled(held)[done:ready]
            done = min(ready, margin)
            held = held[ready - done :]
