"""A recording in a form that browsers seek exactly.

In most formats a browser estimates where a time lies, and reports the time that was asked for whatever it
plays. It is exact in plain WAV, and in WebM, whose frames carry their times. Even an MP3 file of constant
rate is missed by up to 60 ms, which is a syllable.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
import soundfile

from speechner.audio.headers import Length, wav_length
from speechner.audio.media import opened
from speechner.audio.reading import SAMPLE_RATE, AudioReader, Recording
from speechner.corpora.manifest import Utterance

MEDIA_TYPE, SUFFIX = "audio/webm", ".webm"
# Up to about 15 MB an hour.
_BIT_RATE = 24_000
# A quick setting, and long frames, which spend less on the container.
_ENCODER_OPTIONS = {"compression_level": "1", "frame_duration": "60"}
# Otherwise each file gets a random identifier.
_FILE_OPTIONS = {"fflags": "+bitexact"}
_PLAIN_SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24")
_PLAIN_RATES = range(8_000, 96_001)


def recording_of(line: Utterance) -> Recording | None:
    """What was heard for a line: its stretch of its file, in its channel and track. None without audio."""
    channel, track = (_counted(line.extra.get(name)) for name in ("channel", "track"))
    return Recording(line.audio, line.offset, line.duration, channel, track=track) if line.audio else None


def _counted(value: object) -> int | None:
    """Other programs' manifests may hold anything under the same names."""
    return value if isinstance(value, int) and value >= 1 else None


def is_seekable(recording: Recording) -> bool:
    """Whether a browser may be given the recording's own file. Raises `SpeechnerError` if it is absent."""
    if not isinstance(recording.source, Path) or (recording.track or 1) > 1:
        return False
    with opened(recording.source) as file:
        if wav_length(file) is not Length.RIGHT:
            return False
        file.seek(0)
        try:
            sound = soundfile.info(file)
        except soundfile.SoundFileError:
            return False
    return (
        sound.format in ("WAV", "WAVEX")
        and sound.subtype in _PLAIN_SUBTYPES
        and sound.samplerate in _PLAIN_RATES
        and sound.channels <= (1 if recording.channel else 2)
    )


def write_seekable(recording: Recording, target: Path | BinaryIO) -> None:
    """Write the sound that a recogniser hears, as Opus in WebM, which browsers seek exactly.

    Args:
        recording: Any recording. The file's time 0 is its offset. Its duration may run past the end.
        target: A path of any name, or a binary file that can seek. It is written in place.

    Raises:
        SpeechnerError: The recording cannot be read.
    """
    place = str(target.absolute()) if isinstance(target, Path) else target
    with av.open(place, "w", format="webm", container_options=_FILE_OPTIONS) as file:
        stream: Any = file.add_stream("libopus", SAMPLE_RATE, _ENCODER_OPTIONS)
        stream.layout, stream.bit_rate = "mono", _BIT_RATE
        count = 0
        for block in filter(len, _blocks(recording)):
            frame = av.AudioFrame.from_ndarray(block.clip(-1, 1)[None], format="flt", layout="mono")
            frame.sample_rate, frame.pts = SAMPLE_RATE, count
            count += len(block)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


def _blocks(recording: Recording) -> Iterator[np.ndarray]:
    """A reader would refuse a stretch that runs past the end, as the context of a last word does."""
    blocks = AudioReader(replace(recording, duration=None))
    if recording.duration is None:
        yield from blocks
        return
    left = round(recording.duration * SAMPLE_RATE)
    for block in blocks:
        yield block[:left]
        if (left := left - len(block)) <= 0:
            return
