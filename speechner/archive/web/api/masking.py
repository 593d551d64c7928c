"""Planning what to mask, making the masked copy, and giving it back."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import Field

from speechner.archive.web.api.corrections import entry_at
from speechner.archive.web.api.parameters import Body, Offset
from speechner.archive.web.playback import Playback, heard_in
from speechner.archive.web.site import CurrentSite
from speechner.audio.masking import masked_length
from speechner.audio.reading import Recording
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import rounded
from speechner.export.recordings import by_recording
from speechner.redaction.checks import check_length
from speechner.redaction.plan import Redaction, plan_redaction
from speechner.redaction.pseudonyms import Pseudonyms
from speechner.redaction.selection import check_types
from speechner.storage.atomic import write_text

router = APIRouter()


class Choices(Body):
    """The options of `speechner redact`. `margin` is in milliseconds."""

    revision: Offset | None = None
    types: list[str] = Field(["pers"], max_length=200)
    keep: list[str] = Field([], max_length=10_000)
    also: list[str] = Field([], max_length=10_000)
    pseudonyms: bool = False
    margin: Annotated[int, Field(ge=0, le=10_000)] = 100
    mask: Literal["silence", "tone"] = "silence"
    format: Literal["wav", "flac", "mp3", "m4a", "opus"] = "wav"


@router.post("/masking-plan/{recording:path}")
def plan_masking(site: CurrentSite, recording: str, choices: Choices) -> dict[str, Any]:
    """What these choices would mask. No sound is read."""
    return _record(_plan(entry_at(site.archive, recording, choices.revision).result, choices, math.inf))


@router.post("/masking/{recording:path}")
def mask(site: CurrentSite, recording: str, choices: Choices) -> dict[str, Any]:
    """Make a masked copy. The answer is the plan, with the addresses of the copy."""
    line = entry_at(site.archive, recording, choices.revision).result
    heard = heard_in(line)
    source = Path(heard.name)
    length = masked_length(source, heard.track)
    check_length([line], source, length)
    plan = _plan(line, choices, length)
    name = f"{next(iter(by_recording([line])))}.masked.{choices.format}"
    copy = site.masked_copies.make(source, name, plan.stretches, choices.mask == "tone", heard.track)
    write_text(_text_beside(site.masked_copies.path(copy)), plan.text)
    addresses = {part: f"/api/masked/{copy}/{part}" for part in ("audio", "preview", "transcript")}
    return _record(plan) | addresses


@router.get("/masked/{copy}/{part}", response_class=FileResponse)
def get_masked(site: CurrentSite, copy: str, part: Literal["audio", "preview", "transcript"]) -> FileResponse:
    """The masked copy, the same in a form that browsers seek exactly, or its text."""
    path = site.masked_copies.path(copy)
    if part == "preview":
        preview, media_type = Playback(path.parent).file_for(Recording(path))
        return FileResponse(preview, media_type=media_type)
    path = path if part == "audio" else _text_beside(path)
    return FileResponse(path, filename=path.name)


def _text_beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.txt")


def _plan(line: Utterance, choices: Choices, length: float) -> Redaction:
    if choices.types:
        check_types(choices.types, {node.label for node, _ in line.transcript.nodes()})
    return plan_redaction(
        [line],
        choices.types,
        choices.margin / 1000,
        length,
        keep=choices.keep,
        also=choices.also,
        pseudonyms=Pseudonyms() if choices.pseudonyms else None,
    )


def _record(plan: Redaction) -> dict[str, Any]:
    nothing = [] if plan.placed else ["nothing is masked"]
    return {"masks": list(_masks(plan)), "text": plan.text, "warnings": [*plan.warnings, *nothing]}


def _masks(plan: Redaction) -> Iterator[dict[str, Any]]:
    for item in plan.placed:
        yield {
            "label": item.target.label,
            "text": item.text,
            "span": [item.target.first, item.target.stop],
            "start": rounded(item.start, 3),
            "end": rounded(item.end, 3) if item.end < math.inf else None,
            "repeat": item.target.is_repeat,
            "doubt": item.doubt and item.doubt.name.lower(),
            "warning": item.warning,
        }
