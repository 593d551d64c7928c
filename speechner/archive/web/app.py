"""Putting the app together: its routes, its guard, and how errors are answered."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from speechner import __version__
from speechner.archive.store import Archive, ConflictError, UnknownRecordingError
from speechner.archive.web import pages
from speechner.archive.web.access import Access
from speechner.archive.web.api import corrections, decoding, exports, masking, recordings, search
from speechner.archive.web.guard import Guard
from speechner.archive.web.intake import Intake
from speechner.archive.web.masking import MaskedCopies
from speechner.archive.web.playback import Playback
from speechner.archive.web.refusals import Refusal
from speechner.archive.web.site import Site
from speechner.archive.web.worker import Worker
from speechner.errors import SpeechnerError
from speechner.export.pages import rendering

if TYPE_CHECKING:
    from speechner.systems.system import System

# Stated here, since the registry of Windows may give a script a type that browsers refuse.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATIC = {
    path.name: path
    for path in (
        *(rendering.FOLDER / name for name in (*rendering.SHARED_STYLES, *rendering.SHARED_SCRIPTS)),
        *Path(__file__).with_name("static").iterdir(),
    )
    if path.suffix in _MEDIA_TYPES
}


def create_app(
    archive: Archive,
    open_system: Callable[[], System],
    scratch: Path,
    access: Access,
    max_upload_bytes: int,
    folder: Path | None = None,
) -> FastAPI:
    """The ASGI app. It starts on the recordings that are not in the archive yet.

    Args:
        archive: The archive to serve.
        open_system: Gives the system that decodes. It is called once, when that is first needed.
        scratch: A private folder for masked copies and downloads, which the caller removes.
        access: The names that the server answers to, and its token.
        max_upload_bytes: The size of the largest recording that may be sent.
        folder: A folder whose recordings and results are to be added to the archive.
    """
    worker = Worker(open_system)
    intake = Intake(archive, worker)
    for source in (intake.uploads, folder):
        if source and source.is_dir():
            intake.add_folder(source)
    # Hidden, so that indexing the archive's folder leaves the copies out.
    copies = (
        archive.folder if os.access(archive.folder, os.W_OK) else scratch
    ) / f".{archive.path.stem}-sound"
    # FastAPI's own pages of documentation load their scripts from the network.
    app = FastAPI(
        title="speechner",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        openapi_url="/api/openapi.json",
        redirect_slashes=False,
    )
    app.state.site = Site(archive, worker, intake, Playback(copies), MaskedCopies(scratch), scratch)
    app.state.max_upload_bytes = max_upload_bytes
    for module in (recordings, search, decoding, corrections, masking, exports):
        app.include_router(module.router, prefix="/api")
    app.include_router(pages.router)
    app.add_api_route("/static/{name}", _static_file, include_in_schema=False)
    for kind in (SpeechnerError, HTTPException, RequestValidationError, ClientDisconnect, OSError):
        app.add_exception_handler(kind, _answer_error)
    app.add_middleware(
        Guard,
        access=access,
        max_upload_bytes=max_upload_bytes,
        sign_in=lambda request: pages.render(request, "sign_in.html", 401),
    )
    return app


async def _static_file(name: str) -> FileResponse:
    if name not in _STATIC:
        raise HTTPException(404)
    return FileResponse(_STATIC[name], media_type=_MEDIA_TYPES[_STATIC[name].suffix])


def _answer_error(request: Request, error: Exception) -> Response:
    refusal = _as_refusal(error)
    if not request.scope["path"].startswith("/api/"):
        return pages.render(request, "error.html", refusal.status, refusal=refusal)
    revision = {"revision": error.revision} if isinstance(error, ConflictError) else {}
    return JSONResponse({**refusal.to_dict(), **revision}, refusal.status, getattr(error, "headers", None))


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException(detail=Refusal() as refusal):
            return refusal
        case HTTPException():
            return Refusal(
                "not-found" if error.status_code == 404 else "invalid", error.detail, error.status_code
            )
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors()[:5])
            return Refusal("invalid", "; ".join(faults))
        case ConflictError():
            return Refusal("conflict", str(error), 409)
        case UnknownRecordingError():
            return Refusal("not-found", str(error), 404)
        case OSError():
            return Refusal("failed", error.strerror or str(error), 500)
    return Refusal("failed", str(error))
