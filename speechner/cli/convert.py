"""`speechner convert`."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from speechner.cli.options import PATH
from speechner.cli.output import check_output, chosen_format, emit, output_options
from speechner.corpora.formats import INPUT_FORMATS, read_labelled
from speechner.corpora.manifest import Utterance, with_unique_ids
from speechner.corpora.segmenting import segmented
from speechner.corpora.speakers import rename_speakers
from speechner.errors import SpeechnerError, UsageError

log = logging.getLogger(__name__)


def _new_names(pairs: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for pair in pairs:
        old, _, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise click.BadParameter(f'expected OLD=NEW, such as "speaker1=Lina Morvan", not {pair!r}')
        if names.setdefault(old, new) != new:
            raise click.BadParameter(f"{old!r} is given two names, {names[old]!r} and {new!r}")
    return names


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option(
    "--from",
    "--input-format",
    "source",
    type=click.Choice(INPUT_FORMATS, case_sensitive=False),
    metavar="NAME",
    show_default="detected",
    help=f"The format of the input, which is one of {', '.join(INPUT_FORMATS)}.",
)
@output_options
@click.option(
    "--audio-dir",
    type=PATH,
    metavar="DIR",
    help="The folder that holds the clips of a spreadsheet, Common Voice, SLURP or SLUE.",
)
@click.option("--language", metavar="CODE", help="A language to write in every line, such as fr.")
@click.option("--segment", is_flag=True, help="Cut long lines at pauses. An entity is never cut.")
@click.option(
    "--max-seconds",
    type=click.FloatRange(min=1),
    default=15.0,
    help="The length in seconds of the longest line that --segment makes.",
)
@click.option(
    "--rename-speaker",
    "new_names",
    multiple=True,
    metavar="OLD=NEW",
    callback=lambda context, option, pairs: _new_names(pairs),
    help="Give a speaker another name. Repeat it for each speaker. Two that get one name are merged.",
)
def convert(
    inputs: tuple[Path, ...],
    source: str | None,
    format_name: str | None,
    output: Path | None,
    audio_dir: Path | None,
    language: str | None,
    segment: bool,
    max_seconds: float,
    new_names: dict[str, str],
) -> None:
    """Convert transcripts and their entities from one format to another.

    An INPUT may be a manifest, a corpus, the output of a recogniser, subtitles, a spreadsheet, or a file
    that was corrected in Praat, ELAN, brat or Label Studio. Its format is detected. The output is a
    manifest, unless --format or the extension of --output asks for something else.

    Several inputs are joined into one output, which is how to gather the results of shards.
    """
    format_name = chosen_format(format_name, output, "json")
    check_output(output, inputs, format_name)

    def converted(path: Path) -> Iterator[Utterance]:
        if not (found := read_labelled(path, source, audio_dir)):
            if len(inputs) == 1:
                raise SpeechnerError(f"{path} holds no line")
            # A shard may have had no input.
            log.warning("%s holds no line", path)
        for line in found:
            own = line.in_language(language)
            yield from segmented(own, max_seconds) if segment else [own]

    lines: list[Utterance] = []
    errors = []
    for path in inputs:
        try:
            lines += list(converted(path))
        except UsageError:
            raise
        except SpeechnerError as error:
            errors.append(error)
    if not lines and not errors:
        raise SpeechnerError("no input holds a line")
    if new_names:
        try:
            lines = rename_speakers(lines, new_names)
        except UsageError:
            # The speaker may be in an input that could not be read, which is then the fault to report.
            if errors:
                raise errors[0] from None
            raise
    recordings = {line.audio for line in lines if line.audio}
    # Checked again, since reading has shown which other files the inputs need.
    check_output(output, recordings, format_name)
    if missing := sorted(audio for audio in recordings if not audio.is_file()):
        log.warning("%d audio files are missing, such as %s", len(missing), missing[0])
    emit([*errors, *with_unique_ids(lines)], format_name, output)
