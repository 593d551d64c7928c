"""`speechner score`, and the options that `compare` shares with it."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from speechner.annotation.transcript import Transcript
from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import transcripts_of
from speechner.scoring.concepts import added, count_concepts
from speechner.scoring.display import cautions, format_concepts, format_score, list_ids
from speechner.scoring.report import score_corpus
from speechner.scoring.time_projection import TOLERANCE

log = logging.getLogger(__name__)

MANIFEST = click.Path(path_type=Path)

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
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
]


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_transcripts(path: Path) -> dict[str, Transcript]:
    utterances = read_labelled(path)
    if partial := [utterance.id for utterance in utterances if utterance.partial]:
        log.warning("%s: decoded from audio that was cut short: %s", path, list_ids(partial))
    return transcripts_of(utterances)


@click.command()
@click.argument("reference", metavar="REF", type=MANIFEST)
@click.argument("hypothesis", metavar="HYP", type=MANIFEST)
@scoring_options
@click.option(
    "--concepts", is_flag=True, help="Add conlleval's F1, the concept error rate and tag accuracies."
)
def score(reference: Path, hypothesis: Path, as_json: bool, concepts: bool, **options: Any) -> None:
    """Score predictions against a reference: slot error rate, F1, word and character error rates.

    REF and HYP are manifests, results or column files. Their lines pair by id.
    """
    sides = read_transcripts(reference), read_transcripts(hypothesis)
    result = score_corpus(*sides, **options)
    for caution in cautions(result):
        log.warning("%s: %s", hypothesis, caution)
    rates = added(count_concepts(*sides)).rates() if concepts else None
    if as_json:
        click.echo(json.dumps(result.to_dict() | ({"concepts": rates} if rates else {}), ensure_ascii=False))
    else:
        click.echo(format_score(result) + (f"\n\n{format_concepts(rates)}" if rates else ""))
