"""Receiving a recording, and keeping it under a name that no other file has."""

import filecmp
import re
import unicodedata
from itertools import count
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from speechner.archive.web.refusals import Refusal
from speechner.audio.media import open_track
from speechner.errors import SpeechnerError
from speechner.storage.atomic import flush, write_errors
from speechner.storage.extensions import AUDIO_SUFFIXES

_MAX_STEM_BYTES = 180


def safe_name(name: str) -> str:
    """The last part of a user's file name, as a visible file on any system. It must be a recording's name."""
    last = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1]).strip()
    stem, dot, suffix = re.sub(r'[<>:"|?*\x00-\x1f\x7f]', "_", last).rpartition(".")
    if (dot + suffix).lower() not in AUDIO_SUFFIXES:
        raise Refusal("not-audio", f"{last!r} is not named as a recording, such as talk.wav or talk.mp3", 415)
    stem = stem.lstrip(". ").encode(errors="replace")[:_MAX_STEM_BYTES].decode(errors="ignore")
    return f"{stem or 'recording'}.{suffix}"


async def receive(request: Request, path: Path) -> None:
    """Write the request's body to `path`. Raises `Refusal` if it does not open as a recording."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise Refusal("not-audio", "send the file itself as the body, as `curl --data-binary` does", 415)
    with write_errors(Path(path.name)), path.open("wb") as file:
        async for block in request.stream():
            await run_in_threadpool(file.write, block)
    await run_in_threadpool(_check_opens, path)


def _check_opens(path: Path) -> None:
    try:
        with open_track(path):
            pass
    except SpeechnerError as error:
        raise Refusal("not-audio", str(error).replace(str(path), path.name), 415) from error


def keep(received: Path, folder: Path) -> Path:
    """Move the file into `folder`, as `NAME-2` and so on if its name is taken. The same file is kept once."""
    with write_errors(folder):
        flush(received)
        for rank in count(1):
            target = folder / (received.name if rank == 1 else f"{received.stem}-{rank}{received.suffix}")
            try:
                # Creating it claims the name, against any other thread or program.
                target.touch(exist_ok=False)
            except FileExistsError:
                if target.is_file() and filecmp.cmp(received, target, shallow=False):
                    break
            else:
                received.replace(target)
                break
    return target
