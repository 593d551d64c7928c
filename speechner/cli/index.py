"""`speechner index`."""

import datetime
import logging
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from speechner import workers
from speechner.archive.adding import ADDED, UNCHANGED, UPDATED
from speechner.archive.indexing import Decoding, index_inputs, prune
from speechner.archive.store import Archive
from speechner.cli.dates import date_option, with_date
from speechner.cli.options import PATH, jobs_option, names_in, speaker_options, system_options
from speechner.cli.shards import shard_option
from speechner.cores import default_jobs
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import without_none
from speechner.errors import SpeechnerError, UsageError
from speechner.storage.digests import digest_of, digest_of_files

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@click.option(
    "--output", required=True, type=PATH, metavar="ARCHIVE.db", help="The archive to make, or to add to."
)
@system_options
@speaker_options
@click.option("--channel", type=click.IntRange(min=1), help="Decode only this channel, counted from 1.")
@click.option("--track", type=click.IntRange(min=1), metavar="N", help="The sound track of a video, from 1.")
@date_option
@click.option(
    "--again",
    is_flag=True,
    help="Also decode the audio that the archive holds from other options or models. Corrections are kept.",
)
@click.option(
    "--prune",
    "pruning",
    is_flag=True,
    help="Then remove the recordings whose audio file is gone, unless they were corrected.",
)
@shard_option
@jobs_option
def index(
    inputs: tuple[Path, ...],
    output: Path,
    hints: tuple[str, ...],
    hints_file: Path | None,
    channel: int | None,
    track: int | None,
    date: datetime.datetime | None,
    again: bool,
    pruning: bool,
    shard: tuple[int, int],
    device: str,
    jobs: int | None,
    **options: Any,
) -> None:
    """Put recordings in an archive, for `speechner search` and `speechner serve`.

    An input is an audio or video file, a folder, a file of results, a manifest, or another archive.
    Only audio that is new or has changed is decoded, so the same command resumes a run that was stopped.
    An input that cannot be read is reported, the others are indexed, and the exit status is 1.
    """
    if workers.count() > 1:
        raise UsageError("index does not run under torchrun: give each process its own --shard")
    if not any(path.exists() for path in inputs):
        raise SpeechnerError(f"{inputs[0]}: no such file or folder")
    options["hints"] = (*hints, *names_in(hints_file))
    choices = without_none(channel=channel, track=track)

    def decode(lines: Sequence[Utterance]) -> Iterable[Utterance | SpeechnerError]:
        from speechner.systems.batch import decode_with_progress
        from speechner.systems.folders import load

        system = load(device=device, jobs=jobs or default_jobs(), **options)
        return decode_with_progress(with_date(lines, date), partial(system.decode_all, **choices))

    settings = digest_of([{name: _portable(value) for name, value in options.items() if value}, date])
    archive = Archive(output, create=True)
    report = index_inputs(archive, inputs, Decoding(decode, settings, again, choices), shard)
    done = [f"{report.counts[outcome]} {outcome}" for outcome in (ADDED, UPDATED, UNCHANGED)]
    done += [f"{len(report.failures)} failed"] if report.failures else []
    done += [f"{prune(archive)} removed"] if pruning else []
    totals = archive.totals()
    log.info(
        "%s: %s; recordings in all: %d (%.1f h)",
        output,
        ", ".join(done),
        totals.recordings,
        totals.seconds / 3600,
    )
    if report.failures:
        raise click.exceptions.Exit(1)


def _portable(value: Any) -> Any:
    """An option that names a file stands for its content, which is the same wherever the file is moved."""
    is_file = isinstance(value, Path) or (isinstance(value, str) and Path(value).is_file())
    return digest_of_files(Path(value)) if is_file else value
