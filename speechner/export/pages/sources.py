"""Where a page finds its sound: inside itself, in the recording's own file, or in a copy beside it."""

import base64
import io
import logging
import os
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from speechner.audio.folders import COPIES_FOLDER
from speechner.audio.reading import Recording, duration_of
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.export.pages.sound import MEDIA_TYPE, SUFFIX, is_seekable, recording_of, write_seekable
from speechner.export.recordings import link_to
from speechner.storage.digests import digest_of, digest_of_files
from speechner.storage.outputs import output_file

log = logging.getLogger(__name__)

# Per page. It makes about 4 MB.
MAX_EMBEDDED_SECONDS = 900.0
# A page that is printed has no folder for copies, so it holds more itself: about 100 MB.
MAX_PRINTED_SECONDS = 6 * 3600.0
_MAX_STEM = 40
# `fingerprintOf` in locate.js reads the same bytes.
_SAMPLES, _SAMPLE_BYTES = 64, 1024


class Source(NamedTuple):
    """`origin` is the time, in the recording, at which the audio of `address` starts.

    Linked audio has the `name` of its `file`, and a `fingerprint` if that could be read. With them, a page
    that has lost the file asks for it, and tells it from another.
    """

    address: str
    origin: float = 0.0
    file: Path | None = None
    fingerprint: str = ""

    @property
    def name(self) -> str:
        return self.file.name if self.file else ""


def sources_of(lines: Sequence[Utterance], folder: Path | None) -> list[Source | None]:
    """The sound of each line, for a page in `folder`, or for one that is printed if that is None.

    Copies of the recordings that need one are written under `folder`. Sound that cannot be read or copied
    gets a warning and no error.
    """
    by_sound: dict[tuple[Path, int | None, int | None], dict[int, Recording]] = {}
    for rank, line in enumerate(lines):
        if line.audio and (part := recording_of(line)):
            by_sound.setdefault((line.audio, part.channel, part.track), {})[rank] = part
    sources: dict[int, Source] = {}
    linked: list[Path] = []
    embedded = 0.0
    for (audio, _, _), ranked in by_sound.items():
        parts = list(ranked.values())
        try:
            seconds = sum(_seconds(audio, part) for part in parts)
            total = embedded + seconds
            if total > MAX_EMBEDDED_SECONDS and (source := _linked(audio, parts, folder)):
                found = [source] * len(parts)
                linked.append(source.file or audio)
            elif total <= MAX_PRINTED_SECONDS:
                found, embedded = [_embedded(part) for part in parts], total
            else:
                raise SpeechnerError(f"{audio} is too long for a page that is printed, so write it to a file")
        except SpeechnerError as error:
            log.warning("%s; the page links to the recording as it is, and may not play it right", error)
            found = [Source(link_to(audio, folder), file=audio)] * len(parts)
        sources.update(zip(ranked, found, strict=True))
    if linked:
        log.warning(
            "a page holds only %.0f minutes of audio, so this one plays from %s%s; keep them together",
            MAX_EMBEDDED_SECONDS / 60,
            linked[0],
            f" and {len(linked) - 1} more" if linked[1:] else "",
        )
    return [sources.get(rank) for rank in range(len(lines))]


def _seconds(audio: Path, part: Recording) -> float:
    return max(0.0, duration_of(audio, part.track) - part.offset) if part.duration is None else part.duration


def _embedded(part: Recording) -> Source:
    content = io.BytesIO()
    write_seekable(part, content)
    return Source(f"data:{MEDIA_TYPE};base64,{base64.b64encode(content.getvalue()).decode()}", part.offset)


def _linked(audio: Path, parts: Sequence[Recording], folder: Path | None) -> Source | None:
    """None if it needs a copy, and there is no folder for one."""
    if is_seekable(parts[0]):
        return Source(link_to(audio, folder), 0.0, audio, _fingerprint(audio))
    if folder is None:
        return None
    start = min(part.offset for part in parts)
    ends = [part.offset + part.duration for part in parts if part.duration is not None]
    whole = replace(parts[0], offset=start, duration=max(ends) - start if len(ends) == len(parts) else None)
    # Named by what it holds, so that a copy is made once, and never replaces the sound of another page.
    digest = digest_of([digest_of_files(audio), whole.offset, whole.duration, whole.channel, whole.track])
    copy = folder / COPIES_FOLDER / f"{audio.stem.lstrip('.')[:_MAX_STEM]}.{digest}{SUFFIX}"
    if not copy.is_file() or not copy.stat().st_size:
        log.info("copying %s in a form that browsers seek exactly", audio)
        with output_file(copy, backup=True, binary_suffixes=[SUFFIX]) as staging:
            write_seekable(whole, staging)
    return Source(link_to(copy, folder), start, copy, _fingerprint(copy))


def _fingerprint(path: Path) -> str:
    """The size, and a checksum of pieces from all over the file, which is quick for hours of sound."""
    with path.open("rb") as file:
        size, checksum = os.fstat(file.fileno()).st_size, 1
        for rank in range(_SAMPLES):
            file.seek(size * rank // _SAMPLES)
            checksum = zlib.adler32(file.read(_SAMPLE_BYTES), checksum)
    return f"{size}-{checksum}"
