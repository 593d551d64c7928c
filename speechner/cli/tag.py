"""`speechner tag`."""

import datetime
import logging
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click

from speechner.cli.dates import date_option, with_date
from speechner.cli.options import PATH, device_option, model_option
from speechner.cli.output import check_output, chosen_format, emit, output_options
from speechner.corpora.formats import INPUT_FORMATS, read_input
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance, file_ids, with_unique_ids
from speechner.errors import SpeechnerError
from speechner.systems.folders import load

log = logging.getLogger(__name__)

_STANDARD_INPUT = Path("-")


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=PATH)
@model_option
@click.option(
    "--language",
    metavar="CODE",
    show_default="the one that the file gives",
    help="The language of the text, such as fr. It is written in the results.",
)
@click.option(
    "--input-format",
    "--from",
    "input_format",
    type=click.Choice(INPUT_FORMATS, case_sensitive=False),
    metavar="NAME",
    show_default="detected",
    help=f"The format of the input, which is one of {', '.join(INPUT_FORMATS)}.",
)
@date_option
@output_options
@device_option
def tag(
    files: tuple[Path, ...],
    model: Path | None,
    language: str | None,
    input_format: str | None,
    date: datetime.datetime | None,
    format_name: str | None,
    output: Path | None,
    device: str,
) -> None:
    """Find the named entities in text that is already written or transcribed.

    A FILE may be plain text, which gives one result for each line that is not empty. It may also be a
    manifest, the JSON of a Whisper program, SRT or WebVTT subtitles, a spreadsheet, or anything else that
    `speechner convert` reads. With no FILE, or with -, standard input is read.

    The times and speakers of the input are kept. Any entities that it already has are replaced.
    """
    format_name = chosen_format(format_name, output)
    # Checked again once the inputs are read, since they name other files.
    check_output(output, [*files, model], format_name)
    lines, errors = _gather(files or [_STANDARD_INPUT], input_format)
    check_output(output, {line.audio for line in lines}, format_name)
    system = load(model, language=language, device=device)
    emit(chain(errors, system.tag_all(with_date(lines, date))), format_name, output)


def _gather(files: Sequence[Path], input_format: str | None) -> tuple[list[Utterance], list[SpeechnerError]]:
    lines: list[Utterance] = []
    errors = []
    names = file_ids(files, Path())
    for path in files:
        try:
            found = _read(path, input_format)
        except SpeechnerError as error:
            errors.append(error)
            continue
        # Lines known only by their rank take their file's name when there are several files.
        ranked = len(files) > 1 and all(line.id == str(rank) for rank, line in enumerate(found, 1))
        lines += (replace(line, id=f"{names[path]}:{line.id}") if ranked else line for line in found)
    return with_unique_ids(lines), errors


def _read(path: Path, input_format: str | None) -> list[Utterance]:
    if path == _STANDARD_INPUT and sys.stdin.isatty():
        log.info("Reading text from the keyboard; end it with Ctrl-D")
    return read_input(InputFile(None if path == _STANDARD_INPUT else path, may_be_prose=True), input_format)
