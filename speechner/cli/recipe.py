"""`speechner recipe`."""

import logging
from pathlib import Path
from typing import Any

import click

from speechner import workers
from speechner.cli.options import PATH, device_option, jobs_option, settings_options
from speechner.cores import default_jobs
from speechner.experiments.recipes import RECIPES, run_recipe
from speechner.settings import user_layer
from speechner.storage.inputs import tracking_inputs

log = logging.getLogger(__name__)


@click.command()
@click.argument("name", type=click.Choice(list(RECIPES)))
@click.option(
    "--corpus",
    type=PATH,
    metavar="DIR",
    help="The folder of the corpus. Without it, a recipe that uses a public corpus downloads it.",
)
@click.option(
    "--workdir",
    type=PATH,
    metavar="DIR",
    show_default="exp/NAME, or exp/NAME-quick",
    help="The folder for the prepared data, the models and the results.",
)
@click.option(
    "--stage",
    type=int,
    metavar="N",
    help="Start at this stage. An earlier stage that is missing or out of date is built first.",
)
@click.option("--stop-stage", type=int, metavar="N", help="Stop after this stage.")
@settings_options
@device_option
@jobs_option
@click.option(
    "--quick/--no-quick",
    default=None,
    help="Run every stage in a few minutes, with tiny models and a sample of the data, to try the recipe.",
)
@click.option(
    "--dry-run",
    is_flag=True,
    help="Print which stages would run and the time to expect, without running them. It needs no corpus.",
)
def recipe(
    name: str, config: Path | None, overrides: tuple[str, ...], jobs: int | None, **options: Any
) -> None:
    """Run a whole experiment, and print its results.

    The stages are 0 (prepare the data), 1 (train the recogniser), 2 (teach it entity types), 3 (teach it
    their components), 4 (estimate language models), 5 (train text taggers), 6 (decode) and 7 (score).

    If a run is stopped, run the same command again to resume it. The workdir remembers --corpus, --config,
    --set and --quick, so you need not repeat them.
    """
    show = click.echo if options["dry_run"] else log.info
    # A recipe reads and rewrites its own files, and guards its workdir as a whole.
    with tracking_inputs(enabled=False):
        workdir = run_recipe(
            name, settings=user_layer(config, overrides), jobs=jobs or default_jobs(), show=show, **options
        )
    if not options["dry_run"] and options["stop_stage"] in (None, 7) and not workers.rank():
        click.echo((workdir / "results.md").read_text(encoding="utf-8"), nl=False)
