"""`speechner score`, and the options that `compare` shares with it."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import read_manifest
from speechner.scoring.display import cautions, format_score, list_ids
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
    utterances = read_manifest(path)
    if partial := [utterance.id for utterance in utterances if utterance.partial]:
        log.warning("%s: decoded from audio that was cut short: %s", path, list_ids(partial))
    return {utterance.id: utterance.transcript for utterance in utterances}


@click.command()
@click.argument("reference", metavar="REF", type=MANIFEST)
@click.argument("hypothesis", metavar="HYP", type=MANIFEST)
@scoring_options
def score(reference: Path, hypothesis: Path, as_json: bool, **options: Any) -> None:
    """Score predictions against a reference: slot error rate, F1, word and character error rates.

    REF and HYP are manifests or results in JSON Lines. Their lines pair by id.
    """
    result = score_corpus(read_transcripts(reference), read_transcripts(hypothesis), **options)
    for caution in cautions(result):
        log.warning("%s: %s", hypothesis, caution)
    click.echo(json.dumps(result.to_dict(), ensure_ascii=False) if as_json else format_score(result))
