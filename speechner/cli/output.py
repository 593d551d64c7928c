"""Where results go, and how the inputs that failed are reported."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import click

from speechner.cli.options import PATH, together
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError, UsageError
from speechner.export.files import is_folder_for, write_results
from speechner.export.formats import FORMATS, PER_RECORDING, format_for, formatted

log = logging.getLogger(__name__)

output_options = together(
    click.option(
        "--format",
        "--to",
        "format_name",
        type=click.Choice(FORMATS, case_sensitive=False),
        show_default="by --output's extension",
    ),
    click.option(
        "--output",
        type=PATH,
        metavar="PATH",
        show_default="standard output",
        help="A file. For textgrid, elan, brat, srt and vtt, a folder takes a file per recording.",
    ),
)


def check_output(output: Path | None, inputs: Iterable[Path], format_name: str = "json") -> None:
    if output and output.is_dir():
        if not is_folder_for(output, format_name):
            raise UsageError(f"{output} is a folder; for this format --output takes the name of a file")
        folder, suffix = output.resolve(), PER_RECORDING[format_name].lower()
        if any(path.suffix.lower() == suffix and path.resolve().parent == folder for path in inputs):
            raise UsageError(
                f"{output} holds the inputs, which would be overwritten; choose another --output"
            )
    if output and output.is_file() and any(path.exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"{output} is also an input; choose another --output")


def chosen_format(format_name: str | None, output: Path | None, default: str = "tree") -> str:
    name = format_name or format_for(output, default)
    if not output:
        # Refuses now a format that standard output cannot take.
        formatted((), name)
    return name


def emit(outcomes: Iterable[Utterance | SpeechnerError], format_name: str, output: Path | None) -> None:
    """Write each result and log each failure. Exits with status 1 if any input failed."""
    faults = []

    def results() -> Iterator[Utterance]:
        for outcome in outcomes:
            if isinstance(outcome, SpeechnerError):
                faults.append(outcome)
                log.error("%s", outcome)
            else:
                yield outcome

    stream = results()
    first = list(islice(stream, 1))
    if output is None:
        for text in formatted(chain(first, stream), format_name):
            click.echo(text.encode(errors="replace"), nl=False)
    # If every input failed, an earlier file stays as it was.
    elif first or not faults:
        write_results(chain(first, stream), output, format_name)
    if faults:
        raise click.exceptions.Exit(1)
