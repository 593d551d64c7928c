"""The sound track of a local audio or video file, decoded by FFmpeg through PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from speechner.audio.channels import as_floats
from speechner.audio.headers import Length, mp3_states_length, ogg_is_cut_short, wav_length
from speechner.errors import SpeechnerError

# Formats whose header states a duration. FFmpeg guesses it for most others.
_STATING_DURATION = {"flac", "mov", "matroska", "nistsphere", "aiff", "caf", "w64", "au", "wv", "avi", "asf"}
_MISSING_SECONDS_ALLOWED = 0.2
# A lossy decoder needs some frames before its output is right.
_WARM_UP_SECONDS = 0.5


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        if path.exists() and not path.is_file():
            raise SpeechnerError(f"{path}: not a regular file")
        with path.open("rb") as file:
            if not path.stat().st_size:
                raise SpeechnerError(f"{path}: the file is empty")
            yield file
    except OSError as error:
        raise SpeechnerError(f"{path}: {error.strerror or error}") from error


class Track:
    """An open sound track, decoded up to `end` seconds.

    `damaged` says that some of that could not be decoded, and `cut_short` that the file stops too early.
    """

    def __init__(
        self, path: Path, container: Any, stream: Any, stated_duration: float | None, cut_short: bool
    ) -> None:
        self._path = path
        self._container = container
        self._stream = stream
        self.stated_duration = stated_duration
        self.cut_short = cut_short
        self.damaged = False
        self.end = 0.0

    @property
    def has_deep_samples(self) -> bool:
        """Whether it stores more than 16 bits a sample. A lossy codec decodes to floats, and stores none."""
        return self._stream.format.name.startswith("s32") or self._stream.codec_context.name.startswith(
            "pcm_f"
        )

    def frames(self, offset: float = 0.0) -> Iterator[tuple[np.ndarray, int]]:
        """Yield samples shaped (frames, channels), with their rate, from `offset` seconds on."""
        for frame in self._frames_near(offset):
            samples = frame.to_ndarray()
            samples = samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
            early = max(0, round((offset - self.end) * frame.sample_rate))
            self.end += frame.samples / frame.sample_rate
            if early < len(samples):
                yield as_floats(samples[early:]), frame.sample_rate
        if self.stated_duration and self.end < self.stated_duration - _MISSING_SECONDS_ALLOWED:
            self.cut_short = True
        if (self.damaged or self.cut_short) and not self.end:
            raise SpeechnerError(f"{self._path}: truncated or damaged, with no audio left to read")

    def _frames_near(self, offset: float) -> Iterator[Any]:
        frames = self._decoded()
        first = next(frames, None)
        if first is None:
            return
        if offset > 2 * _WARM_UP_SECONDS and first.time is not None and self._seek(first.time + offset):
            frames = self._decoded()
            landed = next(frames, None)
            if landed is not None and landed.time is not None and landed.time - first.time <= offset:
                self.end = landed.time - first.time
                first = landed
            else:
                self._seek(first.time)
                yield from self._decoded()
                return
        yield first
        yield from frames

    def _seek(self, seconds: float) -> bool:
        import av

        try:
            self._container.seek(
                int((seconds - _WARM_UP_SECONDS) / self._stream.time_base), stream=self._stream
            )
        except av.FFmpegError:
            return False
        return True

    def _decoded(self) -> Iterator[Any]:
        import av

        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from (frame for frame in packet.decode() if frame.samples)
                except av.FFmpegError:
                    self.damaged = True
                    yield from self._silence_for(packet)
        except av.FFmpegError:
            self.damaged = True

    def _silence_for(self, packet: Any) -> Iterator[Any]:
        """Stands in for a damaged packet, so that what follows keeps its time."""
        import av

        rate, layout = self._stream.rate, self._stream.layout
        count = round(min(1, (packet.duration or 0) * self._stream.time_base) * rate)
        if count and self.end:
            frame = av.AudioFrame(format="s16", layout=layout, samples=count)
            frame.planes[0].update(bytes(frame.planes[0].buffer_size))
            frame.sample_rate = rate
            yield frame


@contextmanager
def open_track(path: Path, track: int | None = None) -> Iterator[Track]:
    with opened(path) as file, opened(path) as header:
        try:
            import av
        except ImportError as error:
            raise SpeechnerError(
                f"{path}: without PyAV (`pip install av`), only 16 kHz WAV and FLAC can be read"
            ) from error
        wav = wav_length(header)
        # FFmpeg gets an open file and no protocol, so neither a name nor a playlist can lead it elsewhere.
        options = {"protocol_whitelist": "none", "ignore_length": str(int(wav is Length.WRONG))}
        try:
            container = av.open(file, "r", container_options=options, metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise SpeechnerError(f"{path}: not an audio or video file, or too damaged to open") from error
        with container:
            if not container.streams.audio:
                raise SpeechnerError(f"{path}: the file has no audio track")
            if not 1 <= (track or 1) <= len(container.streams.audio):
                raise SpeechnerError(f"{path}: no track {track}; it has {len(container.streams.audio)}")
            stream = container.streams.audio[(track or 1) - 1]
            if stream.codec_context is None:
                raise SpeechnerError(f"{path}: its audio is in a codec that cannot be decoded")
            kind = container.format.name.partition(",")[0]
            stated = kind in _STATING_DURATION or (kind == "mp3" and mp3_states_length(header))
            stated = stated or wav is Length.RIGHT or kind == "ogg"
            cut_short = wav is Length.CUT_SHORT or (kind == "ogg" and ogg_is_cut_short(header))
            yield Track(path, container, stream, _duration(container, stream) if stated else None, cut_short)


def _duration(container: Any, stream: Any) -> float | None:
    if stream.duration:
        return float(stream.duration * stream.time_base)
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        # The picture of a video may outlast its sound.
        return container.duration / 1e6 if container.duration and len(container.streams) == 1 else None
    return 3600 * hours + 60 * minutes + seconds - float((stream.start_time or 0) * stream.time_base)
