"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from speechner.storage.model_folder import named_model
from speechner.storage.text import numbered_lines, read_text

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

PATH = click.Path(path_type=Path)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


device_option = click.option(
    "--device", default="auto", help="Where the models run: auto, cpu, cuda or cuda:N."
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    show_default="the cores, up to 8",
    help="How many processes run the beam search, and train a recipe's models on a CPU.",
)
settings_options = together(
    click.option("--config", type=PATH, metavar="FILE", help="A TOML file of settings."),
    click.option(
        "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change one setting. Repeatable."
    ),
)
# An option that takes a model folder, or the name of a shipped model.
model_folder_option = partial(
    click.option,
    type=PATH,
    metavar="DIR|end-to-end",
    callback=lambda context, option, name: name and named_model(name),
)
model_option = model_folder_option(
    "--model",
    show_default="the shipped tagger",
    help="The folder of a model that you trained, or the shipped French end-to-end model.",
)
asr_option = click.option(
    "--asr",
    metavar="MODEL",
    show_default="parakeet+large-v3-turbo",
    help="The speech recogniser: parakeet, a size of Whisper (tiny, base, small, medium, large-v3 or "
    "large-v3-turbo), a Hugging Face name, a folder or a CTM file. With parakeet+SIZE, Whisper hears again "
    "the passages that Parakeet is unsure of.",
)
speaker_options = together(
    click.option(
        "--speakers",
        metavar="auto|N|channels|FILE.rttm",
        help="Say who speaks: find the voices, find N of them, take each channel as one speaker, "
        "or read the turns of an RTTM file.",
    ),
    click.option(
        "--speaker-model", metavar="FILE.onnx", help="Another speaker encoder for --speakers auto or N."
    ),
)
system_options = together(
    model_option,
    asr_option,
    click.option(
        "--language",
        metavar="CODE",
        show_default="the manifest's, else detected from the speech",
        help="The language that is spoken, such as fr or en.",
    ),
    click.option(
        "--hint",
        "hints",
        multiple=True,
        metavar="NAME",
        help="A name that may be said, as it should be spelled. Repeatable.",
    ),
    click.option(
        "--names",
        "--hints",
        "hints_file",
        type=PATH,
        metavar="FILE",
        help="A file of such names, one on each line.",
    ),
    device_option,
)


def names_in(path: Path | None) -> list[str]:
    return [line for _, line in numbered_lines(read_text(path))] if path else []
