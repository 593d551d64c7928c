"""`speechner score`, and the options that `compare` shares with it."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import Utterance, transcripts_of
from speechner.errors import UsageError
from speechner.scoring.campaigns.concepts import added, count_concepts
from speechner.scoring.campaigns.fillers import slue_scores, slurp_scores
from speechner.scoring.display import cautions, format_rates, format_score, list_ids
from speechner.scoring.report import Score, score_corpus
from speechner.scoring.ser.time_projection import TOLERANCE
from speechner.scoring.significance import PairedTest
from speechner.storage.atomic import write_text

log = logging.getLogger(__name__)

MANIFEST = click.Path(path_type=Path)

_METRICS = {
    "concepts": lambda *sides: added(count_concepts(*sides)).rates(),
    "slue": slue_scores,
    "slurp": slurp_scores,
}
_OPTIONS = [
    click.option(
        "--level",
        type=click.Choice(["types", "full"]),
        default="full",
        help="Score the types alone, or their components too.",
    ),
    click.option("--language", help="The language of the spoken form. Default: that of the files, else fr."),
    click.option(
        "--normalise/--no-normalise",
        default=True,
        help="Put both sides in spoken form, or compare their tokens as written, case aside.",
    ),
    click.option(
        "--tolerance",
        type=click.FloatRange(min=0),
        default=TOLERANCE,
        metavar="SECONDS",
        help="How far a boundary may move, when both sides have word times and their words differ.",
    ),
    click.option(
        "--html",
        "page",
        type=click.Path(path_type=Path),
        is_flag=False,
        flag_value="-",
        metavar="[FILE]",
        help="Write a page that shows each error against the reference.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
]


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_side(path: Path) -> list[Utterance]:
    utterances = read_labelled(path)
    if partial := [utterance.id for utterance in utterances if utterance.partial]:
        log.warning("%s: decoded from audio that was cut short: %s", path, list_ids(partial))
    return utterances


def write_page(
    page: Path | None,
    scores: Mapping[str, Score],
    tests: Mapping[str, Mapping[str, PairedTest]],
    sides: Sequence[Sequence[Utterance]],
) -> bool:
    """Whether it went to standard output, which then takes nothing else."""
    if page is None:
        return False
    from speechner.export.pages.errors import errors_page

    printed = page == Path("-")
    if not printed and page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--html takes a name that ends in .html, not {page}")
    lines: dict[str, Utterance] = {}
    for line in (line for side in sides for line in side):
        if line.id not in lines or not lines[line.id].audio:
            lines[line.id] = line
    text = "".join(errors_page(scores, tests, lines, None if printed else page.parent))
    if printed:
        click.echo(text.encode(errors="replace"), nl=False)
    else:
        write_text(page, text.encode(errors="replace").decode())
    return printed


@click.command()
@click.argument("reference", metavar="REF", type=MANIFEST)
@click.argument("hypothesis", metavar="HYP", type=MANIFEST)
@scoring_options
@click.option(
    "--metric",
    "metrics",
    type=click.Choice(list(_METRICS)),
    multiple=True,
    help="Add conlleval's F1 and the concept error rate, SLUE's F1, or SLURP's SLU-F1. Repeatable.",
)
def score(
    reference: Path,
    hypothesis: Path,
    page: Path | None,
    as_json: bool,
    metrics: tuple[str, ...],
    **options: Any,
) -> None:
    """Score predictions against a reference: slot error rate, F1, word and character error rates.

    REF and HYP are manifests, results, or any files that `convert` reads. Their lines pair by id.
    """
    sides = [read_side(reference), read_side(hypothesis)]
    references, hypotheses = map(transcripts_of, sides)
    result = score_corpus(references, hypotheses, **options)
    for caution in cautions(result):
        log.warning("%s: %s", hypothesis, caution)
    others = {name: _METRICS[name](references, hypotheses) for name in metrics}
    if write_page(page, {str(hypothesis): result}, {}, sides):
        return
    if as_json:
        click.echo(json.dumps(result.to_dict() | others, ensure_ascii=False))
    else:
        click.echo("\n\n".join([format_score(result), *(format_rates(*item) for item in others.items())]))
