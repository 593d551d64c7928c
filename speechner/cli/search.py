"""`speechner search`."""

import logging
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import click

from speechner.archive.hits import Filters
from speechner.archive.listing import LIST_FORMATS, excerpts, hit_lines, subject_lines
from speechner.archive.scope import unmatched
from speechner.archive.store import Archive
from speechner.cli.options import PATH
from speechner.cli.output import check_output, chosen_format, emit, output_options
from speechner.export.files import belongs_to_corrections
from speechner.export.formats import writer_of
from speechner.storage.outputs import write_output

log = logging.getLogger(__name__)

_HITS_SHOWN = 100
_SUBJECTS_SHOWN = 30


@click.command()
@click.argument("path", metavar="ARCHIVE.db", type=PATH)
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--types",
    multiple=True,
    metavar="T,...",
    help="Find only entities of these types, such as pers,loc.adm. A type includes its sub-types.",
)
@click.option(
    "--speaker",
    "speakers",
    multiple=True,
    metavar="NAME",
    help="Find only what this speaker says. Repeatable.",
)
@click.option(
    "--recording",
    "recordings",
    multiple=True,
    metavar="ID",
    help="Look only in this recording. In its id, * stands for any characters. Repeatable.",
)
@click.option(
    "--date",
    metavar="DATE[..DATE]",
    help="Find only the dates that fall in this year, month, day or range, such as 1998-02 or 1998..2001, "
    "and the other hits that are said close to one.",
)
@click.option("--exact", is_flag=True, help="Leave out the near hits, such as names that only sound alike.")
@click.option("--each", is_flag=True, help="With no query, list each mention instead of counting them.")
@click.option(
    "--limit",
    type=click.IntRange(min=1, max=10**9),
    metavar="N",
    help=f"Give at most N lines. By default the readable form shows {_HITS_SHOWN} hits, the other formats "
    f"give all of them, and {_SUBJECTS_SHOWN} names are listed when there is no query.",
)
@output_options
def search(
    path: Path,
    words: tuple[str, ...],
    types: tuple[str, ...],
    speakers: tuple[str, ...],
    recordings: tuple[str, ...],
    date: str | None,
    exact: bool,
    each: bool,
    limit: int | None,
    format_name: str | None,
    output: Path | None,
) -> None:
    """Find names and words in an archive that `speechner index` made.

    Case, accents and hyphens do not matter. Exact hits come first, then the other mentions of the same
    person, then names that sound alike. With no query, it lists who and what is mentioned most.
    Finding nothing is not an error.
    """
    query = " ".join(words).strip()
    filters = Filters([name for text in types for name in text.split(",")], speakers, recordings, date)
    archive = Archive(path)
    format_name = chosen_format(format_name, output, "json" if output else "tree")
    if output:
        check_output(output, [path, *(item.audio for item in archive.recordings(limit=None))], format_name)
    with archive.transaction() as database:
        for notice in unmatched(database, filters):
            log.warning("%s", notice)
    if not (query or each or date) and format_name in LIST_FORMATS:
        subjects = archive.most_mentioned(filters, limit or _SUBJECTS_SHOWN)
        if not subjects:
            log.info("no entity is mentioned")
        _write(subject_lines(subjects, format_name), format_name, output)
        return
    shortened = not limit and format_name == "tree" and not output
    hits = archive.search(query, filters, near=not exact, limit=_HITS_SHOWN + 1 if shortened else limit)
    if format_name in LIST_FORMATS:
        _write(hit_lines(hits[:_HITS_SHOWN] if shortened else hits, format_name), format_name, output)
    else:
        emit(excerpts(hits, context=not writer_of(format_name).per_recording), format_name, output)
    if not hits:
        log.info("no hit")
    elif shortened and len(hits) > _HITS_SHOWN:
        log.warning("these are the first %d hits; --limit or --output gives more", _HITS_SHOWN)


def _write(lines: Iterable[str], format_name: str, output: Path | None) -> None:
    if output:
        parts = chain([writer_of(format_name).file_prefix], lines)
        write_output(output, parts, backup=belongs_to_corrections(output))
    else:
        for line in lines:
            click.echo(line.encode(errors="replace"), nl=False)
