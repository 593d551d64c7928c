"""Where `decode` and `tag` send their results, and how they report the inputs that failed."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from speechner.cli.options import PATH, together
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError, UsageError
from speechner.export.formats import FORMATS, format_for, formatted
from speechner.storage.atomic import atomic_file

log = logging.getLogger(__name__)

output_options = together(
    click.option(
        "--format",
        "format_name",
        type=click.Choice(FORMATS),
        show_default="by --output's extension, else tree",
    ),
    click.option("--output", type=PATH, metavar="FILE", show_default="standard output"),
)


def check_output(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.is_dir():
        raise UsageError(f"{output} is a folder; --output takes the name of a file")
    if output and output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"{output} is also an input; choose another --output")


def emit(
    outcomes: Iterable[Utterance | SpeechnerError], format_name: str | None, output: Path | None
) -> None:
    """Write each result and log each failure. Exits with status 1 if any input failed."""
    faults: list[str] = []

    def results() -> Iterator[Utterance]:
        for outcome in outcomes:
            if isinstance(outcome, SpeechnerError):
                faults.append(str(outcome))
                log.error("%s", outcome)
            else:
                yield outcome

    if output is None:
        for text in formatted(results(), format_name or "tree"):
            click.echo(text.encode(errors="replace"), nl=False)
    else:
        name = format_name or format_for(output)
        # The mark tells Excel that the file is UTF-8.
        _write(
            formatted(results(), name, output.parent),
            output,
            "utf-8-sig" if name == "csv" else "utf-8",
            faults,
        )
    if faults:
        raise click.exceptions.Exit(1)


def _write(texts: Iterable[str], output: Path, encoding: str, faults: Sequence[str]) -> None:
    def write_to(path: Path) -> None:
        with path.open("w", encoding=encoding, errors="replace") as file:
            file.writelines(texts)

    # A pipe or a device cannot be replaced by renaming.
    if output.exists() and not output.is_file():
        write_to(output)
        return
    with atomic_file(output) as staging:
        write_to(staging)
        if faults and not staging.stat().st_size:
            # Every input failed, so an earlier file stays as it was.
            raise click.exceptions.Exit(1)
