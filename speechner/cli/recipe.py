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
    "--corpus", type=PATH, metavar="DIR", help="The corpus. Without it, a public one is downloaded."
)
@click.option(
    "--workdir", type=PATH, metavar="DIR", show_default="exp/NAME", help="Where everything is written."
)
@click.option(
    "--stage", type=int, metavar="N", help="Start here. A missing or outdated earlier stage is built first."
)
@click.option("--stop-stage", type=int, metavar="N", help="Stop after this stage.")
@settings_options
@device_option
@jobs_option
@click.option("--dry-run", is_flag=True, help="Print the plan, and change nothing.")
def recipe(
    name: str, config: Path | None, overrides: tuple[str, ...], jobs: int | None, **options: Any
) -> None:
    """Run a whole experiment, and print its results. The same command resumes a run that was stopped.

    \b
    Stages: 0 prepare, 1 ASR, 2 NER types, 3 NER full, 4 LMs, 5 text taggers, 6 decode, 7 score.
    The workdir remembers --corpus, --config and --set.
    """
    show = click.echo if options["dry_run"] else log.info
    # A recipe reads and rewrites its own files, and guards its workdir as a whole.
    with tracking_inputs(enabled=False):
        workdir = run_recipe(
            name, settings=user_layer(config, overrides), jobs=jobs or default_jobs(), show=show, **options
        )
    if not options["dry_run"] and options["stop_stage"] in (None, 7) and not workers.rank():
        click.echo((workdir / "results.md").read_text(encoding="utf-8"), nl=False)
