"""Searching the archive."""

from typing import Any

from fastapi import APIRouter

from speechner.archive.web.api.parameters import Limit, Offset, SearchFilters
from speechner.archive.web.links import mention_link
from speechner.archive.web.site import CurrentSite

router = APIRouter()


@router.get("/search")
def search(
    site: CurrentSite,
    filters: SearchFilters,
    q: str = "",
    near: bool = True,
    offset: Offset = 0,
    limit: Limit = 50,
) -> dict[str, Any]:
    """The hits, exact ones first. With no query, the entities that pass the filters."""
    hits = site.archive.search(q, filters, near=near, offset=offset, limit=limit + 1)
    records = (hit.to_dict() | {"link": mention_link(hit.id, hit.span, hit.start, hit.end)} for hit in hits)
    return {"hits": list(records)[:limit], "more": len(hits) > limit}


@router.get("/most-mentioned")
def most_mentioned(site: CurrentSite, filters: SearchFilters, limit: Limit = 20) -> dict[str, Any]:
    """Who and what is mentioned most."""
    return {"subjects": [subject.to_dict() for subject in site.archive.most_mentioned(filters, limit)]}
