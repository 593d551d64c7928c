"""Filling the templates: whole pages, and the transcript alone for the web app."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from speechner.annotation.quaero import family
from speechner.corpora.manifest import Utterance
from speechner.export.pages.markup import Paragraph, hue_of, marks, paragraphs, speaker_hues
from speechner.export.tree import clock
from speechner.languages.label_names import label_name, reading_language
from speechner.languages.table import language_of

FOLDER = Path(__file__).parent
# The files of `FOLDER` that any page with a transcript needs, in order.
SHARED_STYLES = ("theme.css", "transcript.css")
SHARED_SCRIPTS = ("player.js", "follow.js")


def page_words(language: str | None) -> dict[str, str]:
    """The pages' own words by key, in `language` if it has them and else in English. None means French."""
    words: dict[str, str] = language_of(reading_language(language)).rules("page_words").PAGE_WORDS
    return words


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(FOLDER)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"clock": clock, "hue": hue_of, "family": family, "marks": marks}
    environment.filters |= {"label_name": cache(label_name), "page_words": page_words}
    return environment


def transcript_html(
    line: Utterance, language: str | None, shown: Iterable[Paragraph] | None = None
) -> Markup:
    """A line's transcript as HTML, with the place of each word and entity, for a page that edits them.

    Args:
        line: The result.
        language: The language in which labels are named.
        shown: Some of `markup.paragraphs(line)`, for a part of a long recording. By default, all of them.

    Returns:
        A `div.passage` for each paragraph, with no script or style attribute. parts.html describes it.
    """
    macros: Any = _templates().get_template("parts.html").module
    shown = paragraphs(line) if shown is None else shown
    return Markup(macros.transcript(line, shown, speaker_hues([line]), language, line.audio, indexed=True))


def render(template: str, scripts: Sequence[str] = (), **values: Any) -> Iterator[str]:
    """A page that holds its styles and scripts. `scripts` are those that only this page needs."""
    style = _joined([*SHARED_STYLES, "page.css"])
    script = _joined([*SHARED_SCRIPTS, "page.js", "locate.js", *scripts])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _templates().get_template(template).generate(style=style, script=script, digest=digest, **values)


def _joined(names: Iterable[str]) -> str:
    return "".join((FOLDER / name).read_text("utf-8") for name in names)
