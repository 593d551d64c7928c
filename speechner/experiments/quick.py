"""`--quick`: a recipe's smallest settings, and a sample of its data."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import PositiveInt

from speechner.errors import UsageError
from speechner.experiments.runner import Stage
from speechner.settings import Settings, read_toml, validated
from speechner.storage.atomic import write_bytes
from speechner.storage.locations import bundled

log = logging.getLogger(__name__)

Layers = Sequence[Mapping[str, Any]]

_TABLE = "quick"


class QuickSettings(Settings):
    # The files of `recipes/quick` that come before the recipe's own `quick.toml`.
    include: tuple[Literal["speech", "taggers"], ...] = ()
    # The most lines that each manifest keeps.
    train: PositiveInt = 200
    dev: PositiveInt = 20
    test: PositiveInt = 40
    extra: PositiveInt = 100


class _QuickTable(Settings):
    quick: QuickSettings


def quick_layers(recipe: str, users: Mapping[str, Any]) -> tuple[QuickSettings, Layers]:
    """The `quick` table, and the layers that follow the recipe's defaults. The user's come last."""
    folder = bundled("recipes")
    if not (path := folder / recipe / "quick.toml").exists():
        raise UsageError(f"the recipe {recipe} has no settings for --quick")
    layers = [dict(read_toml(path)), dict(users)]
    quick = validated(_QuickTable, *({_TABLE: layer.pop(_TABLE, {})} for layer in layers)).quick
    return quick, [*(read_toml(folder / "quick" / f"{name}.toml") for name in quick.include), *layers]


def without_quick_table(users: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in users.items() if name != _TABLE}


def on_a_sample(preparation: Stage, workdir: Path, quick: QuickSettings) -> Stage:
    """The stage that prepares the manifests, followed by cutting them down."""
    sizes = quick.model_dump(exclude={"include"})

    def run(checkpoints: Path) -> None:
        preparation.run(checkpoints)
        for split, size in sizes.items():
            if (name := f"data/{split}.jsonl") in preparation.outputs:
                _keep_evenly_spaced(workdir / name, size)

    return replace(preparation, run=run, depends_on=[preparation.depends_on, sizes])


def _keep_evenly_spaced(manifest: Path, size: int) -> None:
    """The first lines alone would often be those of one speaker or one source."""
    lines = manifest.read_bytes().splitlines(keepends=True)
    if len(lines) > size:
        write_bytes(manifest, b"".join(lines[rank * len(lines) // size] for rank in range(size)))
        log.info("%s: this quick run keeps %d of the %d lines", manifest.stem, size, len(lines))
