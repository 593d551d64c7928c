"""The `--date` option of `decode` and `tag`."""

import datetime
import logging
from collections.abc import Sequence

import click

from speechner.corpora.manifest import Utterance

log = logging.getLogger(__name__)

date_option = click.option(
    "--date",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help='The day on which the words were said, from which "tomorrow" gets a value. '
    "A manifest line that has its own date keeps it.",
)


def with_date(lines: Sequence[Utterance], date: datetime.date | None) -> list[Utterance]:
    if date and (own := sum(bool(line.extra.get("date")) for line in lines)):
        log.warning("--date does not apply to the lines that have their own date: %d of %d", own, len(lines))
    return [line.dated(date) for line in lines]
