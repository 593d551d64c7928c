"""`speechner decode`."""

import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import click

from speechner import workers
from speechner.cli.dates import date_option, with_date
from speechner.cli.options import PATH, jobs_option, names_in, speaker_options, system_options
from speechner.cli.output import check_output, chosen_format, emit, output_options
from speechner.cli.shards import shard_option
from speechner.cores import default_jobs
from speechner.corpora.audio_inputs import gather_audio
from speechner.corpora.result_fields import without_none
from speechner.errors import UsageError
from speechner.export.files import is_folder_for, write_results
from speechner.export.formats import PER_RECORDING
from speechner.settings import user_layer
from speechner.storage.atomic import is_stream
from speechner.storage.digests import digest_of_files
from speechner.systems.batch import decode_batch, decode_with_progress, with_truncations
from speechner.systems.folders import load


def _recogniser_files(asr: str | None) -> list[Path]:
    return [Path(asr), *Path(asr).glob("*")] if asr and Path(asr).exists() else []


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@system_options
@speaker_options
@date_option
@click.option(
    "--channel",
    type=click.IntRange(min=1),
    show_default="all, mixed",
    help="Decode only this channel, counted from 1.",
)
@click.option(
    "--track",
    type=click.IntRange(min=1),
    metavar="N",
    help="The sound track of a video that has several, counted from 1.",
)
@click.option("--lm", type=PATH, metavar="FILE", help="Another n-gram model for a CTC model's beam search.")
@click.option(
    "--search",
    type=click.Choice(["tree", "pyctcdecode"]),
    help="Use another beam search than a CTC model's own.",
)
@click.option("--beam", multiple=True, metavar="KEY=VALUE", help="A setting of the search, such as width=8.")
@click.option(
    "--nbest",
    type=int,
    default=1,
    metavar="N",
    help="Add the N best hypotheses of that search to JSON results.",
)
@output_options
@shard_option
@jobs_option
def decode(
    inputs: tuple[Path, ...],
    hints: tuple[str, ...],
    hints_file: Path | None,
    channel: int | None,
    track: int | None,
    speakers: str | None,
    speaker_model: str | None,
    date: datetime.datetime | None,
    search: str | None,
    beam: tuple[str, ...],
    format_name: str | None,
    output: Path | None,
    shard: tuple[int, int],
    device: str,
    jobs: int | None,
    **options: Any,
) -> None:
    """Find the entities in audio or video files, folders of them, or manifests.

    A file that cannot be read is reported, the others are decoded, and the exit status is 1.
    With --output, the same command resumes a run that was stopped.
    """
    lines, errors = gather_audio(inputs)
    format_name = chosen_format(format_name, output)
    speaker_files = [Path(name) for name in (speakers, speaker_model) if name and Path(name).is_file()]
    given = (
        *inputs,
        *speaker_files,
        hints_file,
        options["model"],
        options["lm"],
        *(line.audio for line in lines),
    )
    check_output(output, chain(given, _recogniser_files(options["asr"])), format_name)
    lines = with_date(lines[shard[0] - 1 :: shard[1]], date)
    to_folder = bool(output and is_folder_for(output, format_name))
    if format_name in PER_RECORDING and not to_folder and len({line.audio for line in lines}) > 1:
        raise UsageError(f"a {format_name} file holds one recording: give --output a folder")
    options["hints"] = (*hints, *names_in(hints_file))
    options["beam"] = user_layer(None, beam) | ({"search": search} if search else {})
    if format_name == "rttm" and not speakers and not any(line.speaker for line in lines):
        raise UsageError("RTTM says who speaks when: add --speakers auto")
    # A journal holds a digest of the options, so those that are newer than it count only when given.
    options |= without_none(speakers=speakers, speaker_model=speaker_model)
    system = load(device=device, jobs=jobs or default_jobs(), **options)
    work = partial(system.decode_all, channel=channel, track=track)
    if not output or len(lines) < 2 or is_stream(output):
        outcomes = with_truncations(decode_with_progress(lines, work))
        if workers.rank():
            list(outcomes)
        else:
            emit(chain(errors, outcomes), format_name, output)
        return
    # Shards may share a folder.
    base = output / "shard-{}-of-{}".format(*shard) if to_folder else output
    files = [path and digest_of_files(path) for path in (options["model"], options["lm"], *speaker_files)]
    write = partial(write_results, output=output, format=format_name)
    if decode_batch(lines, errors, work, [options, files, channel, *([track] if track else [])], base, write):
        raise click.exceptions.Exit(1)
