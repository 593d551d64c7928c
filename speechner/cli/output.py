"""Where results go, and how the inputs that failed are reported."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import click

from speechner.cli.options import PATH, together
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.export.files import check_results, is_folder_for, write_results
from speechner.export.formats import FORMATS, PER_RECORDING, format_for, format_of_file, formatted, writer_of
from speechner.storage.extensions import BINARY_SUFFIXES
from speechner.storage.inputs import note_input
from speechner.storage.model_contents import model_files
from speechner.storage.outputs import backing_up_if, check_target

log = logging.getLogger(__name__)

output_options = together(
    click.option(
        "--format",
        "--to",
        "format_name",
        type=click.Choice(FORMATS, case_sensitive=False),
        show_default="by --output's extension",
        help="The format of the results.",
    ),
    click.option(
        "--output",
        type=PATH,
        metavar="PATH",
        show_default="standard output",
        callback=lambda context, option, path: None if path == Path("-") else path,
        help="The file to write. A name that ends in .gz is compressed. "
        f"For {', '.join(PER_RECORDING)}, give a folder to get a file per recording.",
    ),
)


def protect(inputs: Iterable[Path | None]) -> list[Path]:
    """Note files and model folders as inputs of this command, so that no output replaces them.

    Gives the files. Those that the command reads as text need not be given: reading notes them.
    """
    files = [file for path in inputs if path for file in (model_files(path) if path.is_dir() else [path])]
    for file in files:
        note_input(file)
    return files


def check_output(output: Path | None, inputs: Iterable[Path | None], format_name: str | None = None) -> None:
    """Refuse, before any work, results that would replace an input or cannot be written to `output`.

    `inputs` are the files and model folders that the command was given, and the recordings that they name.
    Without `format_name`, the output is one file, whose extension the caller checks.
    Raises UsageError, or SpeechnerError for a folder that cannot be written.
    """
    if output and format_name:
        check_results(output, format_name, protect(inputs))
    elif output:
        check_target(output, protect(inputs), binary_suffixes=BINARY_SUFFIXES)


def chosen_format(format_name: str | None, output: Path | None, default: str = "tree") -> str:
    """The format asked for, or that of the extension, or else `default`."""
    if not output:
        # Refuses now a format that standard output cannot take.
        formatted((), format_name or default)
        return format_name or default
    if not format_name:
        return format_of_file(output, default)
    promised = format_for(output, format_name)
    if promised != format_name and writer_of(format_name).suffixes and not is_folder_for(output, format_name):
        log.warning("%s is named like a %s file, and is written as %s", output, promised, format_name)
    return format_name


def emit(outcomes: Iterable[Utterance | SpeechnerError], format_name: str, output: Path | None) -> None:
    """Write each result and log each failure. Exits with status 1 if any input failed."""
    faults: list[SpeechnerError] = []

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
        with backing_up_if(lambda: bool(faults)):
            write_results(chain(first, stream), output, format_name)
    if faults:
        raise click.exceptions.Exit(1)
