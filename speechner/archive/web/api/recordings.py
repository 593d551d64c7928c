"""Listing the recordings, and giving their trees and their sound."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, JSONResponse

from speechner.archive.store import Listing
from speechner.archive.web.api.parameters import Limit, Offset, Seconds
from speechner.archive.web.links import address
from speechner.archive.web.playback import heard_in
from speechner.archive.web.refusals import Refusal
from speechner.archive.web.site import CurrentSite
from speechner.corpora.result_fields import rounded

MAX_CLIP_SECONDS = 600

router = APIRouter()


@router.get("/recordings")
def list_recordings(
    site: CurrentSite,
    offset: Offset = 0,
    limit: Limit = 50,
    containing: Annotated[str, Query(max_length=500)] = "",
    corrected: bool = False,
) -> dict[str, Any]:
    """The recordings, newest first, and the totals of the whole archive."""
    totals = site.archive.totals()
    found = site.archive.recordings(offset, limit, containing=containing, corrected=corrected)
    names = ("recordings", "seconds", "words", "entities", "corrected")
    return {
        "totals": {name: getattr(totals, name) for name in names},
        "recordings": list(map(_record, found)),
    }


def _record(listing: Listing) -> dict[str, Any]:
    names = ("id", "language", "words", "entities", "revision", "corrected")
    return {name: getattr(listing, name) for name in names} | {
        "duration": rounded(listing.duration, 3),
        "link": address("/recordings", listing.id),
    }


@router.get("/recordings/{recording:path}")
def get_recording(site: CurrentSite, recording: str) -> JSONResponse:
    """A recording's result, with the revision that a correction must name."""
    entry = site.archive.get(recording)
    state = {name: getattr(entry, name) for name in ("revision", "corrected", "can_undo", "can_redo")}
    return JSONResponse(entry.result.to_dict() | state)


@router.get("/audio/{recording:path}", response_class=FileResponse)
def get_audio(
    site: CurrentSite, recording: str, start: Seconds | None = None, end: Seconds | None = None
) -> FileResponse:
    """The sound that was decoded, or a clip of it, in a form that browsers seek exactly."""
    sound = heard_in(site.archive.get(recording).result)
    if start is not None or end is not None:
        if start is None or end is None or not 0 < end - start <= MAX_CLIP_SECONDS:
            raise Refusal(
                "invalid", f"a clip has a start and a later end, at most {MAX_CLIP_SECONDS} s apart"
            )
        sound = replace(sound, offset=start, duration=end - start)
    path, media_type = site.playback.file_for(sound)
    return FileResponse(path, media_type=media_type)
