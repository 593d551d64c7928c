"""Copying a recording with some stretches masked, at its own rate, channels and depth, with no metadata."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from speechner.audio.headers import Length, wav_length
from speechner.audio.limits import check_rate_and_channels
from speechner.audio.media import Track, open_track, opened
from speechner.audio.reading import OVERRUN_SECONDS_ALLOWED
from speechner.errors import SpeechnerError, UsageError
from speechner.storage.outputs import check_target, output_file

log = logging.getLogger(__name__)

_LOSSLESS = {".wav": "WAV", ".bwf": "WAV", ".rf64": "RF64", ".w64": "W64", ".flac": "FLAC", ".aif": "AIFF"}
_LOSSLESS |= {".aiff": "AIFF", ".caf": "CAF", ".au": "AU", ".sph": "NIST"}
# The container, and the codec.
_LOSSY = {
    ".mp3": ("mp3", "libmp3lame"),
    ".m4a": ("ipod", "aac"),
    ".opus": ("ogg", "libopus"),
    ".ogg": ("ogg", "libopus"),
}
_SUFFIXES = (*_LOSSLESS, *_LOSSY)
_EXACT = ("PCM_U8", "PCM_S8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")
# What holds the same samples in a format that lacks their own encoding.
_STAND_INS = {"PCM_U8": "PCM_S8", "PCM_S8": "PCM_U8", "ULAW": "PCM_16", "ALAW": "PCM_16"}
_BLOCK = 2**14
_TONE_HERTZ, _TONE_LEVEL = 1000, 0.1


@dataclass(frozen=True)
class _Sound:
    """Blocks are (frames, channels) in float64, which holds every `_EXACT` encoding exactly."""

    rate: int
    channels: int
    encoding: str
    blocks: Iterable[np.ndarray]
    container: str | None = None
    # Names the file's other tracks, if it has any.
    notice: str | None = None


def can_be_masked_as(path: Path) -> bool:
    """Whether its extension is that of a format in which masked audio is written."""
    return path.suffix.lower() in _SUFFIXES


def check_masked_name(output: Path) -> None:
    """Raise `UsageError` if masked audio cannot be written under this name, or would replace an input."""
    if not can_be_masked_as(output):
        raise UsageError(f"{output}: the output is sound alone, in one of {' '.join(_SUFFIXES)}")
    check_target(output, binary_suffixes=_SUFFIXES)


def masked_length(source: Path, track: int | None = None) -> float:
    """The seconds that a masked copy would last. They are counted, since a header may state too few.

    Raises `SpeechnerError` if the recording cannot be copied whole.
    """
    with ExitStack() as stack:
        sound = _opened(source, track, stack)
        return sum(map(len, sound.blocks)) / sound.rate


def write_masked(
    source: Path,
    output: Path,
    stretches: Sequence[tuple[float, float]],
    tone: bool,
    margin: float = 0.0,
    track: int | None = None,
    backup: bool = False,
) -> None:
    """Copy one sound track of `source` to `output`, with silence or a `tone` over the `stretches`.

    The stretches are seconds as a player shows them, in order and apart. They may pass the end by `margin`,
    or end at infinity. `track` counts from 1; the default is the first, with a warning if there are more.
    With `backup`, an earlier file of that name is kept under a numbered name.
    Raises `SpeechnerError` if the source is damaged or too short, or the output cannot be written.
    """
    check_masked_name(output)
    with ExitStack() as stack:
        sound = _opened(source, track, stack)
        blocks = _masked(sound, stretches, tone, margin, source)
        write = _write_lossless if output.suffix.lower() in _LOSSLESS else _write_lossy
        with output_file(output, backup=backup, binary_suffixes=_SUFFIXES) as staging:
            write(sound, blocks, staging, output)
    if sound.notice:
        log.warning("%s; the masked copy holds that one track only", sound.notice.rstrip("."))


def _opened(path: Path, track: int | None, stack: ExitStack) -> _Sound:
    # An MP3 file is never exact, and libsndfile prints complaints of its own about some.
    may_be_exact = track in (None, 1) and path.suffix.lower() != ".mp3"
    exact = _exactly(path, stack) if may_be_exact else None
    return exact or _decoded(path, stack.enter_context(open_track(path, track)))


def _exactly(path: Path, stack: ExitStack) -> _Sound | None:
    file = stack.enter_context(opened(path))
    if wav_length(file) in (Length.WRONG, Length.CUT_SHORT):
        return None
    file.seek(0)
    with suppress(soundfile.SoundFileError):
        sound = stack.enter_context(soundfile.SoundFile(file))
        if sound.subtype in _EXACT and sound.frames < 2**36:
            check_rate_and_channels(path, sound.samplerate, sound.channels)
            return _Sound(sound.samplerate, sound.channels, sound.subtype, _blocks(sound, path), sound.format)
    return None


def _blocks(sound: soundfile.SoundFile, path: Path) -> Iterator[np.ndarray]:
    try:
        while len(block := sound.read(_BLOCK, always_2d=True)):
            yield block
    except soundfile.SoundFileError as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> SpeechnerError:
    return SpeechnerError(f"{path}: truncated or damaged, so no copy of its length can be made")


def _decoded(path: Path, track: Track) -> _Sound:
    frames = track.frames()
    first, rate = next(frames, (np.zeros((0, 1)), 16_000))

    def blocks() -> Iterator[np.ndarray]:
        for samples, its_rate in chain([(first, rate)], frames):
            if (its_rate, samples.shape[1]) != (rate, first.shape[1]):
                raise SpeechnerError(f"{path}: its rate or its channels change on the way; convert it first")
            yield samples.astype(np.float64)
        if track.damaged or track.cut_short:
            raise _damaged(path)

    encoding = "PCM_24" if track.has_deep_samples else "PCM_16"
    return _Sound(rate, first.shape[1], encoding, blocks(), notice=track.notice)


def _masked(
    sound: _Sound, stretches: Sequence[tuple[float, float]], tone: bool, margin: float, source: Path
) -> Iterator[np.ndarray]:
    # Rounded first, so that the noise of floats does not take one sample more.
    ahead = [
        (math.floor(round(start * sound.rate, 3)), math.ceil(round(min(end * sound.rate, 2**62), 3)))
        for start, end in reversed(stretches)
    ]
    position = 0
    for block in sound.blocks:
        stop = position + len(block)
        while ahead and ahead[-1][0] < stop:
            frames = np.arange(max(ahead[-1][0], position), min(ahead[-1][1], stop))
            block[frames - position] = (
                tone * _TONE_LEVEL * np.sin(2 * np.pi * _TONE_HERTZ / sound.rate * frames)[:, None]
            )
            if ahead[-1][1] > stop:
                break
            ahead.pop()
        position = stop
        yield block
    last = max((time for stretch in stretches[-1:] for time in stretch if time < math.inf), default=0.0)
    if last - margin > position / sound.rate + OVERRUN_SECONDS_ALLOWED:
        raise SpeechnerError(
            f"{source} ends at {position / sound.rate:.2f} s, "
            "before an entity of the result: is it this recording's?"
        )


def _write_lossless(sound: _Sound, blocks: Iterable[np.ndarray], staging: Path, output: Path) -> None:
    container = _LOSSLESS[output.suffix.lower()]
    # The wide and the multichannel forms of WAV share its extension.
    container = sound.container if container == "WAV" and sound.container in ("WAVEX", "RF64") else container
    encodings = (sound.encoding, _STAND_INS.get(sound.encoding, sound.encoding))
    encoding = next((name for name in encodings if soundfile.check_format(container, name)), None)
    if encoding is None:
        raise UsageError(f"{container} cannot hold {sound.encoding} samples: choose a .wav output")
    written = 0
    try:
        with soundfile.SoundFile(
            staging, "w", sound.rate, sound.channels, encoding, format=container
        ) as file:
            for block in blocks:
                file.write(block if encoding in ("FLOAT", "DOUBLE") else _as_integers(block, encoding))
                written += len(block)
        # libsndfile does not report a failure to write FLAC's last frames, so they are read back.
        if container == "FLAC" and written:
            with soundfile.SoundFile(staging) as file:
                file.seek(written - 1)
                file.read(1)
    except soundfile.SoundFileError as error:
        raise SpeechnerError(f"cannot write {output}: {error}") from error


def _as_integers(block: np.ndarray, encoding: str) -> np.ndarray:
    """libsndfile scales floats differently on reading and on writing, but leaves integers as they are."""
    kind = np.iinfo(np.int32 if encoding in ("PCM_24", "PCM_32") else np.int16)
    return np.rint(block * -float(kind.min)).clip(kind.min, kind.max).astype(kind.dtype)


def _write_lossy(sound: _Sound, blocks: Iterable[np.ndarray], staging: Path, output: Path) -> None:
    import av

    kind, codec = _LOSSY[output.suffix.lower()]
    layout = av.AudioLayout(f"{sound.channels}c")
    try:
        with av.open(str(staging), "w", kind, options={"fflags": "+bitexact"}) as container:
            stream = container.add_stream(codec, rate=sound.rate, layout=layout)
            assert isinstance(stream, av.AudioStream)
            position = 0
            for block in blocks:
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block.T, np.float32), "fltp", layout)
                frame.sample_rate, frame.pts = sound.rate, position
                position += len(block)
                container.mux(stream.encode(frame) if len(block) else [])
            container.mux(stream.encode(None))
    except OSError:
        # FFmpeg's errors of the disk are OSErrors too, and are no fault of the codec.
        raise
    except (av.FFmpegError, ValueError) as error:
        raise SpeechnerError(
            f"{output}: {codec} cannot encode {sound.channels} channels at {sound.rate} Hz; "
            "choose .flac or .wav"
        ) from error
