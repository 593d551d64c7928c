"""A recipe's `results.json` and `results.md`."""

import importlib.metadata
import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from speechner import workers
from speechner.cores import available_cores
from speechner.experiments.experiment import Experiment
from speechner.experiments.plots import write_plots
from speechner.experiments.runner import stage_seconds
from speechner.experiments.tables import markdown_table, title
from speechner.scoring.report import Score
from speechner.settings import Settings
from speechner.storage.atomic import write_json, write_text
from speechner.training.device import choose_device

RESULTS = ("results.json", "results.md")
_QUICK_NOTE = (
    "This was a quick run, with tiny models and a sample of each split: it shows that the recipe works, and "
    "its figures say nothing of the methods."
)
_PACKAGES = (
    "speechner",
    "torch",
    "numpy",
    "kenlm",
    "pyctcdecode",
    "python-crfsuite",
    "transformers",
    "ctranslate2",
)


def row(name: str, score: Score, *, slots: bool = True, words: bool = True) -> dict[str, Any]:
    """A system's figures: those on entities, on words, or both."""
    keys = ["ser", "ser_interval", "f1", "cost", "slots", "repairs", "approximate", "labels"] * slots
    keys += ["wer", "wer_interval", "cer"] * words
    figures = score.to_dict()
    return {"name": name} | {key: figures[key] for key in keys}


def write_results(
    experiment: Experiment,
    settings: Settings,
    seed: int,
    note: str,
    tables: Mapping[str, Sequence[dict[str, Any]]],
) -> None:
    """`tables` holds `systems`, the rows on the test split, then any others."""
    hardware = _hardware(experiment.device)
    gpu = f" and {hardware['gpu']}" if hardware["gpu"] else ""
    note = f"{_QUICK_NOTE} {note}" if experiment.quick else note
    record = {
        "recipe": experiment.name,
        "quick": experiment.quick,
        "note": note,
        **tables,
        "settings": settings.model_dump(mode="json"),
        "seed": seed,
        "versions": _versions(),
        "hardware": hardware,
        "stage_seconds": stage_seconds(experiment.workdir),
    }
    sections = [
        f"# Results of the {experiment.name} recipe",
        f"{note} Rates are in per cent, with 95% intervals.",
    ]
    for name, rows in tables.items():
        if rows:
            sections += [f"## {title(name)}", markdown_table(rows)]
    plots = write_plots(experiment.workdir, tables["systems"])
    sections += ["## Plots", *(f"![{name}]({path})" for name, path in plots.items())] if plots else []
    sections.append(f"Seed {seed}, on {hardware['cores']} cores of {hardware['processor']}{gpu}.")
    write_json(experiment.workdir / "results.json", record)
    write_text(experiment.workdir / "results.md", "\n\n".join(sections) + "\n")


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


def _hardware(device: str) -> dict[str, Any]:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    chosen = choose_device(device)
    return {
        "processor": next(names, platform.machine()),
        "cores": available_cores(),
        "workers": workers.world_size(),
        "gpu": torch.cuda.get_device_name(chosen) if chosen.type == "cuda" else None,
    }
