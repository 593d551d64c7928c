"""The parameters that several routes take, with their limits."""

import re
from typing import Annotated

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field

from speechner.archive.hits import Filters

Offset = Annotated[int, Field(ge=0, le=10**9)]
Limit = Annotated[int, Field(ge=1, le=1000)]
Seconds = Annotated[float, Field(ge=0, le=10**9)]
LanguageCode = Annotated[str | None, Query(max_length=40)]


class Body(BaseModel):
    """A JSON body. A misspelled field is refused, since ignoring it could leave a name unmasked."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, str_max_length=2000)


async def _filters(
    types: Annotated[list[str], Query(default_factory=list)],
    speaker: Annotated[list[str], Query(default_factory=list)],
    recording: Annotated[list[str], Query(default_factory=list)],
    date: str = "",
) -> Filters:
    # A form sends its empty fields too.
    return Filters(
        types=tuple(re.findall(r"[^\s,;]+", ",".join(types))),
        speakers=tuple(filter(None, map(str.strip, speaker))),
        recordings=tuple(filter(None, recording)),
        date=date.strip() or None,
    )


SearchFilters = Annotated[Filters, Depends(_filters)]
