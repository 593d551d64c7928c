"""The sound that the pages play: a plain WAV file as it is, or else a copy that browsers seek exactly."""

import os
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from speechner.archive.web.refusals import Refusal
from speechner.audio.reading import Recording
from speechner.corpora.manifest import Utterance
from speechner.export.pages.sound import MEDIA_TYPE, SUFFIX, is_seekable, recording_of, write_seekable
from speechner.storage.atomic import atomic_file
from speechner.storage.digests import digest_of, file_state

# About 150 hours.
MAX_COPIES_BYTES = 2 * 2**30


def heard_in(line: Utterance) -> Recording:
    """The whole file of a line, in its channel and track. Raises `Refusal` if there is no such file."""
    recording = recording_of(line)
    if not recording or not line.audio or not line.audio.is_file():
        reason = f"{line.audio} is missing" if line.audio else f"{line.id} has no audio file"
        raise Refusal("no-audio", reason, 404)
    return replace(recording, offset=0.0, duration=None)


class Playback:
    """Keeps its copies in `folder`, and removes the oldest when they pass `MAX_COPIES_BYTES`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def file_for(self, recording: Recording) -> tuple[Path, str]:
        """A file whose time 0 is the recording's offset, and its media type."""
        source = Path(recording.name)
        if not recording.offset and recording.duration is None and is_seekable(recording):
            return source, "audio/wav"
        part = [recording.offset, recording.duration, recording.channel, recording.track]
        copy = self._folder / (digest_of([file_state(source), part]) + SUFFIX)
        # A browser asks for several ranges at once, which must not each make the copy.
        with self._locks.setdefault(copy.name, threading.Lock()):
            if not copy.is_file():
                self._make_room()
                with atomic_file(copy) as staging:
                    write_seekable(recording, staging)
        return copy, MEDIA_TYPE

    def _make_room(self) -> None:
        # Another thread may be removing the same files.
        with suppress(OSError):
            total = 0
            for copy in sorted(
                self._folder.glob("[0-9a-f]" * 16 + SUFFIX), key=os.path.getmtime, reverse=True
            ):
                if (total := total + copy.stat().st_size) > MAX_COPIES_BYTES:
                    copy.unlink()
