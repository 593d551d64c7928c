"""The pages: the archive, a search, and a recording. Their scripts make every change through the API."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from speechner.annotation import quaero
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript
from speechner.archive.hits import Filters, Hit
from speechner.archive.web.api.parameters import SearchFilters
from speechner.archive.web.exports import suffix_of
from speechner.archive.web.links import address, mention_link
from speechner.archive.web.site import CurrentSite
from speechner.archive.web.wording import CODES, COOKIE, Wording
from speechner.corpora.manifest import Utterance
from speechner.errors import UsageError
from speechner.export.formats import WRITERS
from speechner.export.pages.markup import Paragraph, hue_of, speaker_hues
from speechner.export.pages.rendering import SHARED_SCRIPTS, SHARED_STYLES, transcript_html
from speechner.export.tree import clock
from speechner.languages.folding import folded
from speechner.languages.label_names import label_name
from speechner.languages.speaker_names import suggested_names

PAGE_SIZE = 30
CONTEXT_SECONDS = 3.0
_YEAR_SECONDS = 365 * 24 * 3600
_FAMILIES = ("pers", "loc", "org", "func", "time", "amount", "prod", "event")
# The list of labels starts with these, so that the usual choice takes no typing.
_USUAL_LABELS = (
    *("pers.ind", "loc.adm.town", "loc.adm.nat", "loc.adm.reg", "org.ent", "org.adm", "func.ind"),
    *("time.date.abs", "amount", "event"),
)

PageNumber = Annotated[int, Query(ge=1, le=10**6)]

router = APIRouter(include_in_schema=False)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"hue": hue_of, "label_name": cache(label_name), "family": quaero.family}
    environment.filters |= {"clock": lambda seconds: clock(seconds)[:-3]}
    environment.globals |= {"address": address, "mention_link": mention_link, "languages": CODES}
    environment.globals |= {"shared_styles": SHARED_STYLES, "shared_scripts": SHARED_SCRIPTS}
    return environment


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A page in the user's language. One that was picked with `?lang=` is remembered."""
    say = Wording.of(request)

    def here(**changes: Any) -> str:
        kept = [item for item in request.query_params.multi_items() if item[0] not in (*changes, "token")]
        return "?" + urlencode([*kept, *changes.items()])

    text = (
        _templates()
        .get_template(template)
        .render(say=say, language=say.language, here=here, asked=request.query_params, **values)
    )
    # A file's name may hold bytes that are not text.
    response = HTMLResponse(text.encode(errors="replace"), status)
    if "lang" in request.query_params:
        response.set_cookie(COOKIE, say.language, max_age=_YEAR_SECONDS)
    return response


@router.get("/")
def archive_page(
    request: Request, site: CurrentSite, page: PageNumber = 1, containing: str = "", corrected: bool = False
) -> HTMLResponse:
    archive = site.archive
    found = archive.recordings(
        (page - 1) * PAGE_SIZE, PAGE_SIZE + 1, containing=containing, corrected=corrected
    )
    return render(
        request,
        "archive.html",
        name=archive.folder.name if archive.path.stem == "archive" else archive.path.stem,
        totals=archive.totals(),
        recordings=found[:PAGE_SIZE],
        page=page,
        more=len(found) > PAGE_SIZE,
        formats=_formats(),
        max_upload=request.app.state.max_upload_bytes,
    )


@router.get("/most-mentioned")
def most_mentioned_part(request: Request, site: CurrentSite) -> HTMLResponse:
    """The first page fetches it later, so as not to wait for it."""
    groups = {name: site.archive.most_mentioned(Filters(types=[name]), 8) for name in _FAMILIES[:3]}
    groups = groups if any(groups.values()) else {"": site.archive.most_mentioned()}
    return render(request, "most_mentioned.html", groups=groups)


@router.get("/search")
def search_page(
    request: Request,
    site: CurrentSite,
    filters: SearchFilters,
    q: str = "",
    exact: bool = False,
    page: PageNumber = 1,
) -> HTMLResponse:
    archive, language, hits, error = site.archive, Wording.of(request).language, [], None
    try:
        hits = archive.search(q, filters, near=not exact, offset=(page - 1) * PAGE_SIZE, limit=PAGE_SIZE + 1)
    except UsageError as fault:
        error = str(fault)
    return render(
        request,
        "search.html",
        422 if error else 200,
        error=error,
        hits=[(hit, _excerpt(hit, language), _clip(hit)) for hit in hits[:PAGE_SIZE]],
        page=page,
        more=len(hits) > PAGE_SIZE,
        families=list(dict.fromkeys([*_families(archive.labels()), *filters.types])),
        speakers=archive.speakers()[:500],
    )


def _excerpt(hit: Hit, language: str) -> Markup:
    line = Utterance(hit.id, hit.excerpt)
    return transcript_html(line, language, [Paragraph(0, len(line.words), line.transcript, None)])


def _clip(hit: Hit) -> tuple[float, float] | None:
    if not hit.audio or hit.start is None or hit.end is None:
        return None
    return round(max(0.0, hit.start - CONTEXT_SECONDS), 2), round(hit.end + CONTEXT_SECONDS, 2)


@router.get("/recordings/{recording:path}")
def recording_page(request: Request, site: CurrentSite, recording: str) -> HTMLResponse:
    entry, language = site.archive.get(recording), Wording.of(request).language
    line = entry.result
    types = [node.label for node, _ in line.transcript.nodes() if node.label not in quaero.COMPONENTS]
    counts = Counter(map(quaero.family, types))
    labels = (*_USUAL_LABELS, *site.archive.labels(), *sorted(quaero.TYPES), *sorted(quaero.COMPONENTS))
    return render(
        request,
        "recording.html",
        entry=entry,
        line=line,
        word_count=sum(not is_punctuation(word.text) for word in line.words),
        playable=bool(line.audio and line.audio.is_file()),
        transcript=transcript_html(line, language),
        index=_index(line.transcript),
        families=[(name, counts[name]) for name in _families(["pers", *counts])],
        speakers=speaker_hues([line]),
        suggestions={item.speaker: item for item in suggested_names(line.transcript)},
        labels=list(dict.fromkeys(labels)),
        components=quaero.COMPONENTS,
        formats=_formats(),
    )


def _index(transcript: Transcript) -> list[tuple[str, list[dict[str, Any]]]]:
    """For each family, its entities in alphabetical order, each with the spans of its mentions."""
    families: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for node, _ in transcript.nodes():
        if node.label not in quaero.COMPONENTS:
            text = transcript.text_of(node)
            entry = families[quaero.family(node.label)].setdefault(folded(text), {"text": text, "spans": []})
            entry["spans"].append([*node.span, node.label])
    return [(name, [item for _, item in sorted(families[name].items())]) for name in _families(families)]


def _families(labels: Iterable[str]) -> list[str]:
    found = set(map(quaero.family, labels))
    return [name for name in dict.fromkeys([*_FAMILIES, *sorted(found)]) if name in found]


def _formats() -> list[tuple[str, str]]:
    return [(name, suffix_of(name)) for name in WRITERS]
