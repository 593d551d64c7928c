"""`speechner redact`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from speechner.annotation import quaero
from speechner.cli.options import PATH, names_in, system_options
from speechner.cli.output import check_output
from speechner.corpora.formats import read_labelled
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError, UsageError
from speechner.redaction.plan import plan_redaction
from speechner.storage.atomic import write_text

log = logging.getLogger(__name__)


@click.command()
@click.argument("audio", type=PATH)
@click.option("--output", required=True, type=PATH, metavar="FILE", help="The masked audio.")
@click.option(
    "--types", default="pers", metavar="T,...", help="Labels or families, such as pers,loc.adm.town."
)
@click.option("--mask", type=click.Choice(["silence", "tone"]), default="silence")
@click.option(
    "--margin", type=click.IntRange(0, 10_000), default=100, metavar="MS", help="Masked on each side too."
)
@click.option("--result", type=PATH, metavar="FILE", help="A corrected result, in place of decoding.")
@click.option("--transcript", type=PATH, metavar="FILE", show_default="OUTPUT.txt", help="With placeholders.")
@system_options
def redact(
    audio: Path,
    output: Path,
    types: str,
    mask: str,
    margin: int,
    result: Path | None,
    transcript: Path | None,
    hints: tuple[str, ...],
    hints_file: Path | None,
    **options: Any,
) -> None:
    """Mask entities in a recording, and every repeat of their names.

    It misses names: on FENEC's written text it masks 88% of the words of persons' names.
    Listen before you share, or correct the output of `decode` and give it as --result.
    """
    from speechner.audio.masking import check_masked_name, write_masked

    transcript = transcript or output.with_name(f"{output.name}.txt")
    inputs = [path for path in (audio, result, hints_file) if path]
    for target in (output, transcript):
        check_output(target, inputs)
    if output.resolve() == transcript.resolve():
        raise UsageError("--transcript and --output are one file")
    check_masked_name(output)
    wanted = types.replace(",", " ").replace(";", " ").split()
    lines = _lines_of(audio, result) if result else []
    labels = quaero.LABELS | {node.label for line in lines for node, _ in line.transcript.nodes()}
    unknown = [
        name for name in wanted if not any(quaero.belongs_to(label.lower(), name.lower()) for label in labels)
    ]
    # Only a model of the user's own may have labels that are not known yet.
    if not wanted or (unknown and not options["model"]):
        families = sorted({quaero.family(label) for label in labels - quaero.COMPONENTS - {quaero.NOISY}})
        raise UsageError(
            f"--types: no label or family {''.join(unknown[:1])!r}; the families are {', '.join(families)}"
        )
    if not result:
        from speechner.systems.folders import load

        lines = [load(hints=(*hints, *names_in(hints_file)), **options).decode(audio)]
    plan = plan_redaction(lines, wanted, margin / 1000)
    write_masked(audio, output, plan.stretches, mask == "tone", margin / 1000)
    write_text(transcript, plan.text)
    click.echo(plan.text.encode(errors="replace"), nl=False)
    if plan.entities:
        seconds = sum(end - start for start, end in plan.stretches)
        log.info("masked %d entities and %d repeated words, in %.1f s", plan.entities, plan.repeats, seconds)
    else:
        found = sorted({node.label for line in lines for node, _ in line.transcript.nodes()})
        log.warning("nothing was masked; the labels found are: %s", ", ".join(found) or "none")


def _lines_of(audio: Path, result: Path) -> Sequence[Utterance]:
    """The lines of this recording: by its path, else by its name, else all if they are of one recording."""
    lines = read_labelled(result)
    same = [line for line in lines if line.audio and line.audio.resolve() == audio.resolve()]
    named = [line for line in lines if line.audio and line.audio.stem == audio.stem]
    for own in (same, named, lines):
        if len({line.audio for line in own}) == 1:
            if own is lines and lines[0].audio:
                log.warning("%s is the result of %s, and is applied to %s", result, lines[0].audio, audio)
            return sorted(own, key=lambda line: line.offset)
    raise SpeechnerError(f"{result} holds no result that is clearly that of {audio}")
