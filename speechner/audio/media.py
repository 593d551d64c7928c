"""A sound track of a local audio or video file, decoded by FFmpeg through PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from speechner.audio.channels import as_floats
from speechner.audio.headers import (
    Length,
    mp3_states_length,
    ogg_is_chained,
    ogg_is_cut_short,
    tags_length,
    wav_length,
    wav_rate_and_channels,
)
from speechner.audio.limits import MIN_RATE, check_rate_and_channels
from speechner.audio.timeline import Timeline
from speechner.errors import SpeechnerError

# Formats whose header states a duration. FFmpeg guesses it for most others.
_STATING_DURATION = {"flac", "mov", "matroska", "nistsphere", "aiff", "caf", "w64", "au", "wv", "avi", "asf"}
# Formats that store when each packet plays. In the others, sound simply follows sound.
_TIMESTAMPED = {"mov", "matroska", "mpegts", "mpeg", "flv", "asf", "avi", "ogg", "mxf", "nut", "wtv"}
# Their clock may start again on the way, so a timestamp does not name one place to seek to.
_BROADCAST = {"mpegts", "mpeg"}
_MISSING_SECONDS_ALLOWED = 0.2
# A lossy decoder needs some frames before its output is right.
_WARM_UP_SECONDS = 0.5
_SILENCE_BLOCK = 2**15
_LARGEST_MP3_FRAME = 2881


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file that is not empty. Raises `SpeechnerError` with the cause."""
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
    """An open sound track, decoded up to `end` seconds. All its times are those that a player shows.

    `damaged` says that some of that could not be decoded, and `cut_short` that the file stops too early.
    `count` is the number of sound tracks in the file. If there are several and none was picked, `notice`
    is the warning that the user should get.
    """

    def __init__(self, path: Path, container: Any, number: int | None, header: BinaryIO) -> None:
        self._path = path
        self._container = container
        self._stream = _sound_stream(path, container, number)
        self._kind = kind = container.format.name.partition(",")[0]
        self._clock_may_jump = kind in _BROADCAST or (kind == "ogg" and ogg_is_chained(header))
        wav = wav_length(header)
        stated = kind in _STATING_DURATION or (kind == "mp3" and mp3_states_length(header))
        stated = stated or wav is Length.RIGHT or (kind == "ogg" and not self._clock_may_jump)
        self.stated_duration = _stated_end(container, self._stream, kind) if stated else None
        self.cut_short = wav is Length.CUT_SHORT or (kind == "ogg" and ogg_is_cut_short(header))
        self.damaged = False
        self.end = 0.0
        self.count = len(container.streams.audio)
        self.notice = None
        if number is None and self.count > 1:
            self.notice = (
                f"{path} has {_tracks_in_words(container)}. Only track 1 is read: pick another with --track"
            )

    @property
    def has_deep_samples(self) -> bool:
        """Whether it stores more than 16 bits a sample. A lossy codec decodes to floats, and stores none."""
        codec = self._stream.codec_context
        return bool(codec.format and codec.format.name.startswith("s32")) or codec.name.startswith("pcm_f")

    def frames(self, offset: float = 0.0) -> Iterator[tuple[np.ndarray, int]]:
        """Yield samples shaped (frames, channels), with their rate, from `offset` seconds on.

        Where the sound starts late or has a hole, the samples are zeros.
        """
        timeline = Timeline(self._path, _origin(self._container), self._clock_may_jump)
        for frame in self._frames_near(offset, timeline):
            rate, channels = frame.sample_rate, frame.layout.nb_channels
            check_rate_and_channels(self._path, rate, channels)
            gap = round(timeline.gap_before(frame.time, self.end) * rate) if self._kind in _TIMESTAMPED else 0
            for left in range(self._wanted(max(0, gap), rate, offset), 0, -_SILENCE_BLOCK):
                yield np.zeros((min(left, _SILENCE_BLOCK), channels), np.float32), rate
            if wanted := self._wanted(max(0, frame.samples + min(0, gap)), rate, offset):
                samples = frame.to_ndarray()
                samples = samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
                yield as_floats(samples[-wanted:]), rate
        if self.stated_duration and self.end < self.stated_duration - _MISSING_SECONDS_ALLOWED:
            self.cut_short = True
        if (self.damaged or self.cut_short) and not self.end:
            raise SpeechnerError(f"{self._path}: truncated or damaged, with no audio left to read")

    def _wanted(self, count: int, rate: int, offset: float) -> int:
        """Move `end` past `count` samples, and return how many of them lie after `offset`."""
        early = max(0, round((offset - self.end) * rate))
        self.end += count / rate
        return max(0, count - early)

    def _frames_near(self, offset: float, timeline: Timeline) -> Iterator[Any]:
        """The frames from a little before `offset`, with `end` set to the time of the first if it seeks."""
        frames = self._decoded()
        first = next(frames, None)
        if first is None:
            return iter(())
        if first.time is not None and not self._clock_may_jump:
            start = timeline.start_of(first.time)
            origin = first.time - start
            # Where FFmpeg's probe ends before the sound starts, it gives the track the times of the picture.
            if (
                self._kind == "mov"
                and first.time > (self._stream.start_time or 0) * self._stream.time_base + 1
            ):
                self.stated_duration = None
            if offset - start > 2 * _WARM_UP_SECONDS and self._seek(origin + offset):
                frames = self._decoded()
                landed = next(frames, None)
                if landed is None or landed.time is None or landed.time - origin > offset:
                    self._seek(first.time)
                    return self._decoded()
                self.end, first = landed.time - origin, landed
        return chain([first], frames)

    def _seek(self, seconds: float) -> bool:
        import av

        try:
            self._container.seek(
                int((seconds - _WARM_UP_SECONDS) / self._stream.time_base), stream=self._stream
            )
        except (av.FFmpegError, OverflowError):
            return False
        return True

    def _decoded(self) -> Iterator[Any]:
        import av

        # Joining MP3 files leaves the tags of each among the sound. They are no damage.
        tags_end = position = 0
        try:
            for packet in self._container.demux(self._stream):
                if self._kind == "mp3" and (length := tags_length(bytes(packet))):
                    tags_end = position + length
                in_tags, near_tags = position < tags_end, 0 < tags_end > position - _LARGEST_MP3_FRAME
                position += packet.size
                try:
                    yield from self._silence_for(packet) if in_tags else _with_samples(packet.decode())
                except av.FFmpegError:
                    self.damaged = self.damaged or not near_tags
                    yield from self._silence_for(packet)
        except av.FFmpegError:
            self.damaged = True

    def _silence_for(self, packet: Any) -> Iterator[Any]:
        """Stands in for a damaged packet, so that what follows keeps its time."""
        import av

        rate, layout = self._stream.codec_context.rate, self._stream.codec_context.layout
        count = round(min(1, (packet.duration or 0) * self._stream.time_base) * rate)
        if count and self.end:
            frame = av.AudioFrame(format="s16", layout=layout, samples=count)
            frame.planes[0].update(bytes(frame.planes[0].buffer_size))
            frame.sample_rate = rate
            yield frame


@contextmanager
def open_track(path: Path, track: int | None = None) -> Iterator[Track]:
    """Open a file's sound track, counted from 1; None takes the first.

    Raises `SpeechnerError` if the file cannot be read, lacks that track, or is past the limits.
    """
    with opened(path) as file, opened(path) as header:
        try:
            import av
        except ImportError as error:
            raise SpeechnerError(
                f"{path}: without PyAV (`pip install av`), only 16 kHz WAV and FLAC can be read"
            ) from error
        # FFmpeg refuses some of these headers too, but does not say why.
        if stated := wav_rate_and_channels(header):
            check_rate_and_channels(path, *stated)
        # FFmpeg gets an open file and no protocol, so neither a name nor a playlist can lead it elsewhere.
        options = {"protocol_whitelist": "none"}
        if wav_length(header) is Length.WRONG:
            options["ignore_length"] = "1"
        # Before release 19, which has no such argument, PyAV refuses tags that are not UTF-8.
        lenient: dict[str, Any] = (
            {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
        )
        try:
            container = av.open(file, "r", container_options=options, **lenient)
        except (av.FFmpegError, OSError) as error:
            raise SpeechnerError(f"{path}: not an audio or video file, or too damaged to open") from error
        with container:
            yield Track(path, container, track, header)


def _with_samples(frames: list[Any]) -> list[Any]:
    return [frame for frame in frames if frame.samples]


def _sound_stream(path: Path, container: Any, number: int | None) -> Any:
    streams = container.streams.audio
    if not streams:
        raise SpeechnerError(f"{path}: the file has no audio track")
    if number is not None and not 1 <= number <= len(streams):
        raise SpeechnerError(f"{path}: no track {number}; it has {_tracks_in_words(container)}")
    stream = streams[(number or 1) - 1]
    if stream.codec_context is None:
        others = f"; it has {_tracks_in_words(container)}: pick one with --track" if len(streams) > 1 else ""
        raise SpeechnerError(f"{path}: its audio is in a codec that cannot be decoded{others}")
    # A broadcast's sound that starts late has no known rate until it is decoded.
    check_rate_and_channels(path, stream.codec_context.rate or MIN_RATE, stream.codec_context.channels)
    return stream


def _tracks_in_words(container: Any) -> str:
    """Such as `2 sound tracks: 1 (fra), 2 (eng, Commentary)`."""
    names = []
    for number, stream in enumerate(container.streams.audio, 1):
        tags = (stream.language, stream.metadata.get("title") or stream.metadata.get("name"))
        known = ", ".join(tag[:40] for tag in tags if tag and tag != "und" and tag.isprintable())
        names.append(f"{number} ({known})" if known else str(number))
    return "1 sound track" if len(names) == 1 else f"{len(names)} sound tracks: {', '.join(names)}"


def _origin(container: Any) -> float | None:
    """A player counts from the earliest picture or sound. None if the sound is alone, and so the earliest."""
    if len(container.streams) == 1 or container.start_time is None:
        return None
    return container.start_time / 1e6


def _stated_end(container: Any, stream: Any, kind: str) -> float | None:
    """The time at which the header says that this track ends. The picture of a video may outlast it."""
    start = (container.start_time or 0) / 1e6
    if kind not in ("matroska", "asf") and stream.duration:
        late = float(stream.start_time * stream.time_base) - start if stream.start_time else 0.0
        return late + float(stream.duration * stream.time_base)
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        return (
            container.duration / 1e6 - start if container.duration and len(container.streams) == 1 else None
        )
    return 3600 * hours + 60 * minutes + seconds - start
