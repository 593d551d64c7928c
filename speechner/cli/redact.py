"""`speechner redact`."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import click

from speechner.cli.options import PATH, names_in, system_options
from speechner.cli.output import protect
from speechner.errors import UsageError


@click.command()
@click.argument("audio", type=PATH)
@click.option(
    "--output",
    required=True,
    type=PATH,
    metavar="PATH",
    help="The masked recording to write. Its extension chooses the format, such as .wav, .flac or .mp3. "
    "For a folder of recordings, give the folder to write them to.",
)
@click.option(
    "--types",
    default="pers",
    metavar="T,...",
    help="The labels or families of labels to mask, such as pers,loc.adm.town. The type personal "
    "stands for persons, postal and electronic addresses, identifiers and dates of birth.",
)
@click.option(
    "--keep", type=PATH, metavar="FILE", help="A file of names that are never masked, one on each line."
)
@click.option(
    "--also", type=PATH, metavar="FILE", help="A file of names that are always masked, one on each line."
)
@click.option(
    "--pseudonyms",
    is_flag=True,
    help="Write Personne 1, Personne 2 and so on in the transcript. Each person keeps one number.",
)
@click.option(
    "--key",
    type=PATH,
    metavar="FILE",
    show_default="pseudonyms.key.json, with the original recordings",
    help="The private file that says who each pseudonym is. Later runs read it and add to it.",
)
@click.option(
    "--verify", is_flag=True, help="Decode the masked copy, and exit with status 1 if a masked name is heard."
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
    "--table",
    type=PATH,
    metavar="FILE",
    help="Where to write a CSV table of the masks, with their times and no names. A folder gets masks.csv. "
    "One recording gets OUTPUT.masks.csv with --types personal or --pseudonyms.",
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
    keep: Path | None,
    also: Path | None,
    pseudonyms: bool,
    key: Path | None,
    verify: bool,
    table: Path | None,
    mask: str,
    margin: int,
    result: Path | None,
    transcript: Path | None,
    track: int | None,
    hints: tuple[str, ...],
    hints_file: Path | None,
    **options: Any,
) -> None:
    """Write a copy of a recording, or of a folder of them, in which names or other entities are masked.

    A masked name is also masked wherever it is said again. Where a word's times are in doubt, more is masked
    and a warning says where.

    The models miss some names, so listen to the copy before you share it. To be sure, correct the output of
    `speechner decode` and give it as --result.
    """
    from speechner.redaction.checks import read_result_for, results_by_recording
    from speechner.redaction.copies import Redactor, labels_in
    from speechner.redaction.destinations import destinations_for
    from speechner.redaction.personal import PERSONAL
    from speechner.redaction.selection import check_types, is_wanted

    if key and not pseudonyms:
        raise UsageError("--key is the key to --pseudonyms, so give both")
    wanted = re.findall(r"[^\s,;]+", types)
    protect([result, hints_file, keep, also, options["model"], options["asr"] and Path(options["asr"])])
    files = destinations_for(
        audio,
        output,
        transcript=transcript,
        table=table,
        wants_table=pseudonyms or is_wanted(PERSONAL, wanted),
        key=key,
        wants_key=pseudonyms,
    )
    results = None
    if result and files.folder:
        results = results_by_recording([copy.audio for copy in files.copies], result)
    elif result:
        results = {audio: read_result_for(audio, result)}
    # The result has now named its own recordings and side files, which are inputs too.
    files.check()
    # Only a model of the user's own may have labels that are not known yet.
    labels = labels_in([line for lines in (results or {}).values() for line in lines])
    check_types(wanted, None if options["model"] and not result else labels)

    @cache
    def system() -> Any:
        from speechner.systems.folders import load

        return load(hints=(*hints, *names_in(hints_file)), **options)

    redactor = Redactor(
        decode=lambda path, **choices: system().decode(path, **choices),
        types=wanted,
        margin=margin / 1000,
        tone=mask == "tone",
        track=track,
        keep=names_in(keep),
        also=names_in(also),
        verify=verify,
        results=results,
        show=lambda text: click.echo(text.encode(errors="replace"), nl=False),
    )
    # A wrong model is reported once, and before anything is written.
    if verify or (files.folder and not result):
        system()
    if not redactor.run(files):
        raise click.exceptions.Exit(1)
