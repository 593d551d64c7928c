"""`speechner compare`."""

import json
import logging
from pathlib import Path
from typing import Any

import click

from speechner.cli.score import MANIFEST, check_page, read_side, scoring_options, write_page
from speechner.corpora.manifest import transcripts_of
from speechner.scoring.comparable import main_language
from speechner.scoring.display import cautions, format_comparison
from speechner.scoring.report import score_corpus
from speechner.scoring.significance import paired_test

log = logging.getLogger(__name__)


@click.command()
@click.argument("reference", metavar="REF", type=MANIFEST)
@click.argument("hypotheses", metavar="HYP HYP...", type=MANIFEST, nargs=-1)
@scoring_options
def compare(
    reference: Path,
    hypotheses: tuple[Path, ...],
    language: str | None,
    page: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score several systems side by side, and test whether their differences are significant.

    REF is the reference, and each HYP holds the predictions of one system. They are manifests, results, or
    any files that `convert` reads. Each system is tested against the first with a paired bootstrap. A
    negative difference means that it makes fewer errors than the first.
    """
    if len(hypotheses) < 2:
        raise click.UsageError("give at least two hypothesis files")
    sides = [read_side(path) for path in (reference, *hypotheses)]
    check_page(page, [reference, *hypotheses], sides)
    references = transcripts_of(sides[0])
    outputs = {}
    for rank, path in enumerate(hypotheses, 1):
        outputs[f"{path} #{rank}" if str(path) in outputs else str(path)] = transcripts_of(sides[rank])
    if not language and not any(transcript.language for transcript in references.values()):
        # Every system must meet the same spoken form of the reference.
        language = main_language(*(output.values() for output in outputs.values()))
    scores = {
        name: score_corpus(references, output, language=language, **options)
        for name, output in outputs.items()
    }
    for name, result in scores.items():
        for caution in cautions(result):
            log.warning("%s: %s", name, caution)
    baseline, *others = scores
    tests = {
        name: {
            "ser": paired_test(scores[baseline], scores[name], "ser"),
            "wer": paired_test(scores[baseline], scores[name], "wer"),
        }
        for name in others
    }
    if write_page(page, scores, tests, sides):
        return
    if not as_json:
        click.echo(format_comparison(scores, tests))
        return
    systems = [
        {"name": name}
        | result.to_dict()
        | {"tests": {metric: test.to_dict() for metric, test in tests.get(name, {}).items()}}
        for name, result in scores.items()
    ]
    click.echo(json.dumps({"baseline": baseline, "systems": systems}, ensure_ascii=False))
