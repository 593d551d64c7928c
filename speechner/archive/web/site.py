"""What the pages and the API work on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from speechner.archive.store import Archive
from speechner.archive.web.intake import Intake
from speechner.archive.web.masking import MaskedCopies
from speechner.archive.web.playback import Playback
from speechner.archive.web.worker import Worker


@dataclass(frozen=True)
class Site:
    """`scratch` is a private folder that is removed when the server stops."""

    archive: Archive
    worker: Worker
    intake: Intake
    playback: Playback
    masked_copies: MaskedCopies
    scratch: Path


async def _site_of(request: Request) -> Site:
    return request.app.state.site


CurrentSite = Annotated[Site, Depends(_site_of)]
