"""Any recording as 16 kHz mono float32 samples: streamed in blocks, or a short clip at once."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np

from speechner.audio.channels import Downmixer, as_floats
from speechner.audio.folders import audio_files
from speechner.audio.headers import Length, wav_length
from speechner.audio.limits import MAX_CHANNELS, MAX_RATE, MIN_RATE, check_rate_and_channels
from speechner.audio.media import open_track, opened
from speechner.errors import SpeechnerError, UsageError

__all__ = ["SAMPLE_RATE", "AudioReader", "Recording", "audio_files", "duration_of", "read_samples"]

log = logging.getLogger(__name__)

SAMPLE_RATE = 16_000
# Manifests round their durations, and decoders disagree on the padding of lossy files.
OVERRUN_SECONDS_ALLOWED = 0.25

_BLOCK_SECONDS = 10
# Ten seconds of 16 channels at 48 kHz fit.
_MAX_BLOCK_SAMPLES = 2**23
_EXACTLY_SEEKABLE = {"WAV", "WAVEX", "RF64", "W64", "FLAC"}

# Samples shaped (frames, channels), or (frames,) once mixed down, and their rate.
_Frames = tuple[np.ndarray, int]


@dataclass(frozen=True, eq=False)
class Recording:
    """A file or an array, or `duration` seconds of it from `offset`.

    `channel` counts from 1; None mixes them all. `sample_rate` is for an array, which needs it.
    `track` counts a file's sound tracks from 1; None takes the first, with a warning if there are more.
    """

    source: Path | np.ndarray
    offset: float = 0.0
    duration: float | None = None
    channel: int | None = None
    sample_rate: int | None = None
    track: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.source, np.ndarray):
            if self.sample_rate is None:
                raise UsageError("an array does not say its rate: give sample_rate, such as 16000")
            if not MIN_RATE <= self.sample_rate <= MAX_RATE:
                raise UsageError(f"sample_rate is in hertz, such as 16000; got {self.sample_rate}")
            if self.track not in (None, 1):
                raise UsageError(f"an array is one sound track, so it has no track {self.track}")
        if not (0 <= self.offset < math.inf and 0 <= (self.duration or 0) < math.inf):
            raise SpeechnerError(f"{self.name}: the offset and the duration must be finite and not negative")

    @property
    def name(self) -> str:
        return "the audio array" if isinstance(self.source, np.ndarray) else str(self.source)


class AudioReader:
    """Iterates over a recording in blocks of about ten seconds.

    `duration` is the seconds read so far. Once all is read, `partial` says that the file was truncated or
    damaged. `expected_duration`, for progress bars, is known from the first block on if the file states it.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.duration = 0.0
        self.partial = False
        self.expected_duration = recording.duration

    def __iter__(self) -> Iterator[np.ndarray]:
        recording = self.recording
        self.duration = 0.0
        downmix = Downmixer(recording.name, recording.channel)
        blocks = ((downmix(block), rate) for block, rate in _in_blocks(self._frames()))
        count = 0
        for samples in _resampled(blocks):
            count += len(samples)
            self.duration = count / SAMPLE_RATE
            yield samples

    def _frames(self) -> Iterator[_Frames]:
        recording = self.recording
        if isinstance(recording.source, np.ndarray):
            samples, rate = _frames_first(recording.source), round(recording.sample_rate or 0)
            _check_inside(recording, len(samples) / rate)
            self._expect(len(samples) / rate)
            starts = range(round(recording.offset * rate), len(samples), rate)
            yield from _limited(
                ((as_floats(samples[at : at + rate]), rate) for at in starts), recording.duration
            )
            return
        with open_track(Path(recording.source), recording.track) as track:
            if track.notice:
                _warn_once(track.notice, None if recording.offset else recording)
            self._expect(track.stated_duration)
            yield from _limited(track.frames(recording.offset), recording.duration)
            wanted_end = math.inf if recording.duration is None else recording.offset + recording.duration
            self.partial = track.damaged or (track.cut_short and track.end < wanted_end)
            if not self.partial or track.end <= recording.offset:
                _check_inside(recording, track.end)

    def _expect(self, length: float | None) -> None:
        if self.recording.duration is None and length is not None:
            self.expected_duration = max(0.0, length - self.recording.offset)


@lru_cache(maxsize=1024)
def _warn_once(notice: str, recording: Recording | None) -> None:
    """Once for a recording that is read twice, and once for all the later segments of a file."""
    log.warning("%s", notice)


def read_samples(
    path: Path,
    offset: float = 0.0,
    duration: float | None = None,
    channel: int | None = None,
    track: int | None = None,
) -> np.ndarray:
    """A clip as 16 kHz mono samples, found by seeking. The arguments are those of `Recording`.

    16 kHz WAV and FLAC need no PyAV. Raises `SpeechnerError` if the file cannot be read or ends too early.
    """
    recording = Recording(Path(path), offset, duration, channel, track=track)
    samples = _read_with_soundfile(Path(path), recording) if track in (None, 1) else None
    if samples is None:
        reader = AudioReader(recording)
        samples = np.concatenate([np.zeros(0, np.float32), *reader])
        if reader.partial:
            _check_inside(recording, offset + reader.duration)
    return samples


def duration_of(path: Path, track: int | None = None) -> float:
    """The time in seconds at which a sound track ends, as its file states or else as decoding shows.

    Raises `SpeechnerError` if the file cannot be read.
    """
    with open_track(path, track) as sound:
        if sound.stated_duration:
            return sound.stated_duration
        return round(sum(len(samples) / rate for samples, rate in sound.frames()), 6)


def needs_decoding(path: Path) -> bool:
    """Whether `read_samples` must decode or resample this recording, which is several times slower."""
    return _read_with_soundfile(path, Recording(path, duration=0.0)) is None


def _read_with_soundfile(path: Path, recording: Recording) -> np.ndarray | None:
    import soundfile

    with opened(path) as file:
        if wav_length(file) is Length.WRONG:
            return None
        file.seek(0)
        try:
            with soundfile.SoundFile(file) as sound:
                # A FLAC file written to a pipe states no length, which is reported as a huge one.
                if (
                    sound.samplerate != SAMPLE_RATE
                    or sound.format not in _EXACTLY_SEEKABLE
                    or sound.frames > 2**36
                ):
                    return None
                check_rate_and_channels(path, sound.samplerate, sound.channels)
                _check_inside(recording, sound.frames / SAMPLE_RATE)
                sound.seek(min(sound.frames, round(recording.offset * SAMPLE_RATE)))
                count = -1 if recording.duration is None else round(recording.duration * SAMPLE_RATE)
                block = sound.read(count, dtype="float32", always_2d=True)
        except soundfile.SoundFileError:
            return None
    return Downmixer(recording.name, recording.channel)(block)


def _check_inside(recording: Recording, length: float) -> None:
    start, end = recording.offset, recording.offset + (recording.duration or 0)
    if (start > 0 and start >= length) or end > length + OVERRUN_SECONDS_ALLOWED:
        span = f"from {start:.2f} s" + ("" if recording.duration is None else f" to {end:.2f} s")
        raise SpeechnerError(f"{recording.name}: the segment {span} is past the end, at {length:.2f} s")


def _frames_first(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise UsageError(f"audio is an array of numbers with 1 or 2 axes; got {array.dtype} {array.shape}")
    if array.ndim == 1 or not array.size:
        array = array.reshape(-1, 1)
    elif array.shape[0] < array.shape[1]:
        array = array.T
    if array.shape[1] > MAX_CHANNELS:
        raise UsageError(f"an array shaped {array.shape} is not audio: it would have too many channels")
    # Python's integers become 64-bit ones, whatever the depth of the samples that they hold.
    if array.dtype.kind == "i" and array.dtype.itemsize > 2 and array.size:
        for narrower in (np.int16, np.int32):
            if np.iinfo(narrower).min <= array.min() and array.max() <= np.iinfo(narrower).max:
                return array.astype(narrower, copy=False)
    return array


def _limited(frames: Iterable[_Frames], duration: float | None) -> Iterator[_Frames]:
    if duration is None:
        yield from frames
        return
    for samples, rate in frames:
        wanted = round(duration * rate)
        yield samples[:wanted], rate
        if wanted <= len(samples):
            return
        duration -= len(samples) / rate


def _in_blocks(frames: Iterable[_Frames]) -> Iterator[_Frames]:
    """Blocks of one length whatever the codec's frames, so that every format is mixed down alike."""
    # The rate and the channels can change within a file, as when MP3 files are joined.
    for (rate, channels), alike in groupby(frames, key=lambda frame: (frame[1], frame[0].shape[1])):
        size = min(_BLOCK_SECONDS * rate, _MAX_BLOCK_SAMPLES // channels)
        held: list[np.ndarray] = []
        count = 0
        for samples, _ in alike:
            held.append(samples)
            count += len(samples)
            while count >= size:
                joined = np.concatenate(held)
                yield joined[:size], rate
                held, count = [joined[size:]], count - size
        if count:
            yield np.concatenate(held), rate


def _resampled(blocks: Iterable[_Frames]) -> Iterator[np.ndarray]:
    for rate, alike in groupby(blocks, key=lambda block: block[1]):
        if rate == SAMPLE_RATE:
            yield from (samples for samples, _ in alike)
            continue
        import av

        resampler = av.AudioResampler(format="flt", layout="mono", rate=SAMPLE_RATE)
        for samples, _ in alike:
            frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
            frame.sample_rate = rate
            yield from (output.to_ndarray()[0] for output in resampler.resample(frame))
        yield from (output.to_ndarray()[0] for output in resampler.resample(None))
