"""Downloading results in any format, and the corrections as a training manifest."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import uuid4

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from speechner.archive.web.exports import export, suffix_of, training_lines
from speechner.archive.web.refusals import Refusal
from speechner.archive.web.site import CurrentSite, Site
from speechner.corpora.manifest import Utterance
from speechner.export.formats import WRITERS, writer_of
from speechner.export.recordings import by_recording

# These are written a recording at a time. The others may hold all their results in memory.
_STREAMED = ("json", "csv", "xlsx")
# About 200 hours of speech.
MAX_HELD_WORDS = 2_000_000

router = APIRouter()


@router.get("/formats")
def formats() -> dict[str, Any]:
    """The formats that results can be exported in."""
    return {"formats": [{"name": name, "extension": suffix_of(name)} for name in WRITERS]}


@router.get("/export", response_class=FileResponse)
def export_archive(site: CurrentSite, format: str = "json", corrected: bool = False) -> FileResponse:
    """Every recording, or only the corrected ones."""
    words = sum(item.words for item in site.archive.recordings(limit=None, corrected=corrected))
    if words > MAX_HELD_WORDS and format not in _STREAMED:
        raise Refusal("too-much", f"past {MAX_HELD_WORDS:,} words, export as {' or '.join(_STREAMED)}")
    return _download(site, site.archive.results(corrected), format, site.archive.path.stem, many=True)


@router.get("/export/{recording:path}", response_class=FileResponse)
def export_recording(site: CurrentSite, recording: str, format: str = "json") -> FileResponse:
    """One recording."""
    ((title, lines),) = by_recording([site.archive.get(recording).result]).items()
    return _download(site, lines, format, title, many=False)


@router.get("/training", response_class=FileResponse)
def training_manifest(site: CurrentSite) -> FileResponse:
    """The corrected recordings as a manifest of short lines, which `speechner train` reads."""
    if not site.archive.totals().corrected:
        raise Refusal("no-corrections", "no recording has been corrected yet", 404)
    return _download(site, training_lines(site.archive.corrected()), "json", "corrections", many=True)


def _download(site: Site, results: Iterable[Utterance], name: str, title: str, many: bool) -> FileResponse:
    writer_of(name)
    # Written whole before any of it is sent, so that a fault is an error and not a short file.
    target: Path = site.scratch / uuid4().hex
    try:
        file_name = export(results, name, title, target, many=many)
    except BaseException:
        target.unlink(missing_ok=True)
        raise
    removal = BackgroundTask(target.unlink)
    return FileResponse(target, media_type="application/octet-stream", filename=file_name, background=removal)
