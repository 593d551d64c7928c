"""Adding recordings to the archive, and using the model without storing anything."""

import asyncio
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from speechner.archive.web.api.parameters import Body, LanguageCode, Limit
from speechner.archive.web.guard import MAX_JSON_BYTES
from speechner.archive.web.site import CurrentSite
from speechner.archive.web.uploads import keep, receive, safe_name
from speechner.archive.web.worker import Priority
from speechner.languages.table import language_tag
from speechner.storage.atomic import scratch_folder, write_errors

# The order in which jobs are listed, so that a long queue hides neither the running one nor a failure.
_STATES = ("loading", "decoding", "failed", "done", "waiting")

router = APIRouter()


class Text(Body):
    text: Annotated[str, Field(max_length=MAX_JSON_BYTES)]
    language: str | None = None


@router.post("/recordings", status_code=202)
async def add_recording(
    site: CurrentSite, request: Request, name: str, language: LanguageCode = None
) -> dict[str, Any]:
    """Store the recording that is the body, and queue it. The answer is its job."""
    name, uploads = safe_name(name), site.intake.uploads
    with write_errors(uploads), scratch_folder(uploads, "upload") as folder:
        await receive(request, folder / name)
        path = await run_in_threadpool(keep, folder / name, uploads)
    return site.intake.add(path, language and language_tag(language)).to_dict()


@router.get("/jobs")
async def list_jobs(site: CurrentSite, limit: Limit = 50) -> dict[str, Any]:
    """The jobs since the server started, and how many are in each state."""
    scanning, jobs = site.intake.is_scanning, site.intake.jobs()
    counts = Counter[str](job.state for job in jobs)
    finished, others = ([job for job in jobs if job.is_finished == wanted] for wanted in (True, False))
    shown = sorted([*reversed(finished), *others], key=lambda job: _STATES.index(job.state))[:limit]
    return {
        "scanning": scanning,
        "counts": {state: counts[state] for state in _STATES},
        "jobs": [job.to_dict() for job in shown],
    }


@router.delete("/jobs", status_code=204)
async def forget_jobs(site: CurrentSite) -> None:
    """Take the finished jobs off the list."""
    site.intake.forget_finished()


@router.get("/jobs/{job}")
async def get_job(site: CurrentSite, job: str) -> dict[str, Any]:
    """One job."""
    return site.intake.job(job).to_dict()


@router.post("/decode")
async def decode(
    site: CurrentSite, request: Request, name: str = "audio.wav", language: LanguageCode = None
) -> JSONResponse:
    """The result for the recording that is the body. Nothing is kept."""
    with TemporaryDirectory(dir=site.scratch) as folder:
        await receive(request, path := Path(folder) / safe_name(name))
        tag = language and language_tag(language)
        task = site.worker.submit(lambda: site.worker.system().decode(path, language=tag), Priority.ANSWER)
        record = (await asyncio.wrap_future(task)).to_dict()
    del record["audio_filepath"]
    return JSONResponse(record)


@router.post("/tag")
async def tag(site: CurrentSite, body: Text) -> JSONResponse:
    """The result for a text. Nothing is kept."""
    task = site.worker.submit(
        lambda: site.worker.system().tag(body.text, language=body.language), Priority.ANSWER
    )
    return JSONResponse((await asyncio.wrap_future(task)).to_dict())
