"""`speechner download`."""

from pathlib import Path

import click

from speechner.cli.options import asr_option, model_option
from speechner.systems.folders import load


@click.command()
@model_option
@asr_option
def download(model: Path | None, asr: str | None) -> None:
    """Fetch and convert the pretrained models now, so that `decode` and `tag` then need no network.

    It prints the folders of the cache that hold them. SPEECHNER_CACHE moves that cache.
    """
    for folder in load(model, asr=asr, device="cpu").prepare():
        click.echo(folder)
