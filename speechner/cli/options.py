"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

from speechner.storage.text import numbered_lines, read_text

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

PATH = click.Path(path_type=Path)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


device_option = click.option("--device", default="auto", help="auto, cpu, cuda or cuda:N.")
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    show_default="the cores, up to 8",
    help="Processes for the beam search, and for a recipe's models on a CPU.",
)
settings_options = together(
    click.option("--config", type=PATH, metavar="FILE", help="A TOML file of settings."),
    click.option(
        "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change one setting. Repeatable."
    ),
)
model_option = click.option(
    "--model", type=PATH, metavar="DIR", show_default="Whisper and the French tagger", help="A model folder."
)
asr_option = click.option(
    "--asr",
    metavar="MODEL",
    show_default="large-v3-turbo",
    help="Whisper: tiny, base, small, medium, large-v3, large-v3-turbo, a Hugging Face name or a folder.",
)
system_options = together(
    model_option,
    asr_option,
    click.option("--language", metavar="CODE", show_default="the manifest's, else detected from the speech"),
    click.option(
        "--hint",
        "hints",
        multiple=True,
        metavar="NAME",
        help="A name that may be said, as it should be spelled. Repeatable.",
    ),
    click.option(
        "--names", "--hints", "hints_file", type=PATH, metavar="FILE", help="Such names, one a line."
    ),
    device_option,
)


def names_in(path: Path | None) -> list[str]:
    return [line for _, line in numbered_lines(read_text(path))] if path else []
