"""`speechner check-gpu`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from speechner.acoustic.settings import PRESETS, acoustic_settings
from speechner.cli.options import settings_options
from speechner.errors import SpeechnerError
from speechner.settings import user_layer

_GPU_STEPS, _CPU_STEPS = 100, 10


@click.command("check-gpu")
@click.option("--device", default="cuda", help="The device to check: cuda, cuda:N or cpu.")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    show_default="paper, or small on the CPU",
    help="The model to time.",
)
@click.option(
    "--steps",
    type=click.IntRange(1, 10_000),
    show_default=f"{_GPU_STEPS}, or {_CPU_STEPS} on the CPU",
    help="The number of batches in the epoch that is timed.",
)
@settings_options
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
def check_gpu(
    device: str,
    preset: str | None,
    steps: int | None,
    config: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
) -> None:
    """Check that a GPU trains rightly, and measure its speed, its memory and its wait for data.

    It needs no corpus and no network. The exit status is 1 if a check fails.
    """
    from speechner.experiments.gpu_check.checks import DeviceCheck, describe
    from speechner.training.device import choose_device

    chosen = choose_device(device)
    on_gpu = chosen.type == "cuda"
    preset = preset or ("paper" if on_gpu else "small")
    settings = acoustic_settings(preset, user_layer(config, overrides))
    machine = describe(chosen) | {"preset": preset}
    outcomes = list(DeviceCheck(chosen, settings, steps or (_GPU_STEPS if on_gpu else _CPU_STEPS)).run())
    if as_json:
        click.echo(json.dumps(machine | {"checks": [outcome._asdict() for outcome in outcomes]}))
    else:
        click.echo(_listed(machine))
        for name, figures, fault, seconds in outcomes:
            click.echo(
                f"{'FAILED' if fault else 'ok':6} {name} ({seconds:.0f} s): {fault or _listed(figures)}"
            )
    if failed := [outcome.name for outcome in outcomes if outcome.fault]:
        raise SpeechnerError(f"these checks failed: {', '.join(failed)}")


def _listed(figures: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value}" for name, value in figures.items() if value is not None
    )
