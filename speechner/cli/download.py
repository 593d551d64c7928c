"""`speechner download`."""

from pathlib import Path
from typing import Any

import click

from speechner.cli.options import asr_option, model_option, speaker_options
from speechner.systems.folders import load


@click.command()
@model_option
@asr_option
@speaker_options
def download(model: Path | None, **options: Any) -> None:
    """Fetch and convert the pretrained models now, so that `decode` and `tag` then need no network.

    It prints the folders of the cache that hold them. SPEECHNER_CACHE moves that cache.
    """
    for folder in load(model, device="cpu", **options).prepare():
        click.echo(folder)
