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
from speechner.storage.atomic import is_stream
from speechner.storage.extensions import content_suffix
from speechner.storage.outputs import check_target, write_output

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
        help="Score only the entity types (types), or their components too (full).",
    ),
    click.option(
        "--language",
        metavar="CODE",
        show_default="that of the files, else fr",
        help="The language in which numbers and symbols are spelled out.",
    ),
    click.option(
        "--normalise/--no-normalise",
        default=True,
        help="Spell out numbers and symbols on both sides before comparing them. "
        "With --no-normalise, words are compared as they are written, ignoring case.",
    ),
    click.option(
        "--tolerance",
        type=click.FloatRange(min=0),
        default=TOLERANCE,
        metavar="SECONDS",
        help="How far an entity's boundary may be from the reference's and still be right. "
        "It applies when both sides have word times and their words differ.",
    ),
    click.option(
        "--html",
        "page",
        type=click.Path(path_type=Path),
        is_flag=False,
        flag_value="-",
        metavar="[FILE]",
        help="Write a web page that shows each error beside the reference. "
        "Without FILE, the page goes to standard output.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print the scores as one JSON object."),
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


def check_page(page: Path | None, paths: Sequence[Path], sides: Sequence[Sequence[Utterance]]) -> None:
    """Refuse, before scoring, an --html file that would replace an input or cannot be written."""
    if page is None or page == Path("-"):
        return
    if content_suffix(page) not in (".html", ".htm") and not is_stream(page):
        raise UsageError(f"--html takes a name that ends in .html, not {page}")
    check_target(page, [*paths, *{line.audio for side in sides for line in side if line.audio}])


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
    check_page(page, (), sides)
    lines: dict[str, Utterance] = {}
    for line in (line for side in sides for line in side):
        if line.id not in lines or not lines[line.id].audio:
            lines[line.id] = line
    parts = errors_page(scores, tests, lines, None if printed or is_stream(page) else page.parent)
    if printed:
        click.echo("".join(parts).encode(errors="replace"), nl=False)
    else:
        write_output(page, parts)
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
    help="Add another campaign's metrics: conlleval's F1 and the concept error rate (concepts), "
    "SLUE's F1 (slue) or SLURP's SLU-F1 (slurp). You can repeat this option.",
)
def score(
    reference: Path,
    hypothesis: Path,
    page: Path | None,
    as_json: bool,
    metrics: tuple[str, ...],
    **options: Any,
) -> None:
    """Score predictions against a reference.

    It prints the slot error rate, F1, and the word and character error rates. REF is the reference and HYP
    holds the predictions. Each is a manifest, a result, or any file that `convert` reads. Their lines are
    paired by id.
    """
    sides = [read_side(reference), read_side(hypothesis)]
    check_page(page, [reference, hypothesis], sides)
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
