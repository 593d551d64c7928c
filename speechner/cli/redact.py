"""`speechner redact`."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from speechner.cli.options import PATH, names_in, system_options
from speechner.cli.output import protect
from speechner.corpora.manifest import Utterance
from speechner.errors import UsageError
from speechner.export.files import belongs_to_corrections
from speechner.storage.outputs import check_target, write_output

log = logging.getLogger(__name__)


@click.command()
@click.argument("audio", type=PATH)
@click.option(
    "--output",
    required=True,
    type=PATH,
    metavar="FILE",
    help="The masked recording to write. Its extension chooses the format, such as .wav, .flac or .mp3.",
)
@click.option(
    "--types",
    default="pers",
    metavar="T,...",
    help="The labels or families of labels to mask, such as pers,loc.adm.town.",
)
@click.option(
    "--mask",
    type=click.Choice(["silence", "tone"]),
    default="silence",
    help="What is heard in place of a masked word.",
)
@click.option(
    "--margin",
    type=click.IntRange(0, 10_000),
    default=100,
    metavar="MS",
    help="How many more milliseconds to mask before and after each entity.",
)
@click.option(
    "--result",
    type=PATH,
    metavar="FILE",
    help="Take the words and entities from this file, such as a corrected TextGrid, and decode nothing.",
)
@click.option(
    "--transcript",
    type=PATH,
    metavar="FILE",
    show_default="OUTPUT.txt",
    help="Where to write the text, with a placeholder for each masked entity.",
)
@click.option(
    "--track",
    type=click.IntRange(min=1),
    metavar="N",
    show_default="the result's, else the first",
    help="Which sound track to mask, counted from 1. The output holds that track only.",
)
@system_options
def redact(
    audio: Path,
    output: Path,
    types: str,
    mask: str,
    margin: int,
    result: Path | None,
    transcript: Path | None,
    track: int | None,
    hints: tuple[str, ...],
    hints_file: Path | None,
    **options: Any,
) -> None:
    """Write a copy of a recording in which names, or other entities, are masked.

    A masked name is also masked wherever it is said again. Where a word's times are in doubt, more is masked
    and a warning says where.

    The models miss some names, so listen to the copy before you share it. To be sure, correct the output of
    `speechner decode` and give it as --result.
    """
    from speechner.audio.masking import check_masked_name, masked_length, write_masked
    from speechner.redaction.checks import check_length, read_result_for, track_of
    from speechner.redaction.plan import plan_redaction
    from speechner.redaction.selection import check_types

    text_beside = output.with_name(f"{output.name}.txt")
    text_file = transcript or text_beside
    if output.resolve() == text_file.resolve():
        raise UsageError("--transcript and --output are one file")
    protect([audio, result, hints_file, options["model"]])
    check_masked_name(output)
    lines = read_result_for(audio, result) if result else []
    # The result has now named its own recordings and side files, which are inputs too.
    check_masked_name(output)
    check_target(text_file)
    wanted = re.findall(r"[^\s,;]+", types)
    # Only a model of the user's own may have labels that are not known yet.
    check_types(wanted, None if options["model"] and not result else _labels(lines))
    track = track_of(lines, track)
    length = masked_length(audio, track)
    if not result:
        from speechner.systems.folders import load

        lines = [load(hints=(*hints, *names_in(hints_file)), **options).decode(audio, track=track)]
    check_length(lines, audio, length)
    plan = plan_redaction(lines, wanted, margin / 1000, length)
    # An earlier masked copy has its transcript beside it. Any other file may be a recording of the user's.
    write_masked(audio, output, plan.stretches, mask == "tone", track=track, backup=not text_beside.exists())
    write_output(text_file, [plan.text], backup=transcript is None or belongs_to_corrections(text_file))
    click.echo(plan.text.encode(errors="replace"), nl=False)
    for warning in plan.warnings:
        log.warning("%s", warning)
    if plan.entities:
        seconds = sum(end - start for start, end in plan.stretches)
        log.info("masked %d entities and %d repeated words, in %.1f s", plan.entities, plan.repeats, seconds)
    else:
        log.warning("nothing was masked; the labels found are: %s", ", ".join(_labels(lines)) or "none")


def _labels(lines: Sequence[Utterance]) -> list[str]:
    return sorted({node.label for line in lines for node, _ in line.transcript.nodes()})
