"""What the pages share: their templates, the marked-up words, and their audio."""

import base64
import hashlib
import io
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import jinja2

from speechner.annotation.events import Open, to_events
from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.export.recordings import link_to
from speechner.export.tree import clock

log = logging.getLogger(__name__)

# Per page. It makes about 5 MB.
MAX_EMBEDDED_SECONDS = 900.0
_FOLDER = Path(__file__).parent
_HUES = {"pers": 215, "loc": 140, "org": 28, "func": 275, "time": 185, "amount": 55, "prod": 325, "event": 0}
_PLAYABLE = (
    ".wav",
    ".flac",
    ".mp3",
    ".m4a",
    ".aac",
    ".ogg",
    ".oga",
    ".opus",
    ".mp4",
    ".webm",
    ".mov",
    ".mkv",
)


class Source(NamedTuple):
    """`origin` is the time, in the recording, at which the audio of `address` starts."""

    address: str
    origin: float = 0.0


def sources_of(lines: Sequence[Utterance], folder: Path | None) -> list[Source | None]:
    """Audio is embedded while it fits, as MP3, which every browser plays. The rest is linked."""
    sources: list[Source | None] = []
    room, warned = MAX_EMBEDDED_SECONDS, set[Path]()
    for line in lines:
        source = Source(link_to(line.audio, folder)) if line.audio else None
        try:
            if line.audio and (seconds := _seconds(line, line.audio)) <= room:
                source, room = _embedded(line, line.audio), room - seconds
            elif line.audio and line.audio.suffix.lower() not in _PLAYABLE:
                raise SpeechnerError(
                    f"{line.audio}: too long to embed, and not in a format that browsers play"
                )
            elif line.audio and line.audio not in warned and (_track(line) or 1) > 1:
                warned.add(line.audio)
                log.warning("%s: too long to embed, so the page will play its first sound track", line.audio)
        except SpeechnerError as error:
            if line.audio and line.audio not in warned:
                warned.add(line.audio)
                log.warning("%s; the page will ask for the audio", error)
        sources.append(source)
    return sources


def _track(line: Utterance) -> int | None:
    """The sound track that a result was decoded from, if one was picked."""
    track = line.extra.get("track")
    return track if isinstance(track, int) else None


def _seconds(line: Utterance, audio: Path) -> float:
    from speechner.audio.reading import duration_of

    return duration_of(audio, _track(line)) - line.offset if line.duration is None else line.duration


def _embedded(line: Utterance, audio: Path) -> Source:
    import soundfile

    from speechner.audio.reading import SAMPLE_RATE, AudioReader, Recording

    content = io.BytesIO()
    # A constant rate, since browsers seek only roughly in a variable one.
    options = {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": 0.8}
    with soundfile.SoundFile(content, "w", SAMPLE_RATE, 1, **options) as file:
        for block in AudioReader(Recording(audio, line.offset, line.duration, track=_track(line))):
            file.write(block.clip(-1, 1))
    return Source(f"data:audio/mpeg;base64,{base64.b64encode(content.getvalue()).decode()}", line.offset)


def hue_of(label: str) -> int:
    return _HUES.get(family(label).lower(), crc32(family(label).encode()) % 360)


def marks(
    transcript: Transcript, wrong_words: Iterable[int] = (), notes: Mapping[int, str] | None = None
) -> Iterator[dict[str, Any]]:
    """What the `words` macro draws. `notes` are by the rank of a node."""
    wrong, index, rank, spaced = set(wrong_words), 0, 0, True
    for event in to_events(transcript):
        space = not spaced and index < len(transcript.words) and not transcript.words[index].glued
        if isinstance(event, Word):
            yield {"word": event, "space": space, "wrong": index in wrong}
            index, spaced = index + 1, False
        elif isinstance(event, Open):
            component, note = event.label in COMPONENTS, (notes or {}).get(rank)
            yield {"open": event, "space": space, "component": component, "note": note}
            rank, spaced = rank + 1, True
        else:
            yield {"close": event}


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(_FOLDER)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"clock": clock, "hue": hue_of, "family": family}
    return environment


def render(template: str, **values: Any) -> Iterator[str]:
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _templates().get_template(template).generate(style=style, script=script, digest=digest, **values)
