"""A recipe's `results.json` and `results.md`."""

import importlib.metadata
import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch

from speechner.acoustic.device import choose_device
from speechner.cores import available_cores
from speechner.experiments.experiment import Experiment
from speechner.experiments.runner import stage_seconds
from speechner.scoring.bootstrap import Metric
from speechner.scoring.report import Score
from speechner.scoring.significance import paired_test
from speechner.settings import Settings
from speechner.storage.atomic import write_json, write_text

RESULTS = ("results.json", "results.md")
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
_COLUMNS = {
    "ser": "SER",
    "f1": "F1",
    "overlap_f1": "Overlap F1",
    "wer": "WER",
    "cer": "CER",
    "slots": "Slots",
    "repairs": "Repairs",
}


class Comparison(NamedTuple):
    question: str
    before: str
    after: str
    metric: Metric = "ser"


def row(name: str, score: Score, *, slots: bool = True, words: bool = True) -> dict[str, Any]:
    """A system's figures: those on entities, on words, or both."""
    keys = ["ser", "ser_interval", "f1", "cost", "slots", "repairs", "approximate", "labels"] * slots
    keys += ["wer", "wer_interval", "cer"] * words
    figures = score.to_dict()
    return {"name": name} | {key: figures[key] for key in keys}


def compared(comparisons: Sequence[Comparison], scores: Mapping[str, Score]) -> list[dict[str, Any]]:
    return [
        item._asdict() | paired_test(scores[item.before], scores[item.after], item.metric).to_dict()
        for item in comparisons
        if item.before in scores and item.after in scores
    ]


def write_results(
    experiment: Experiment,
    settings: Settings,
    seed: int,
    note: str,
    tables: Mapping[str, Sequence[dict[str, Any]]],
) -> None:
    """`tables` holds `systems`, the rows on the test split, then any `comparisons` and `dev_sets`."""
    hardware = _hardware(experiment.device)
    gpu = f" and one {hardware['gpu']}" if hardware["gpu"] else ""
    record = {
        "recipe": experiment.name,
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
            table = _comparison_table(rows) if name == "comparisons" else _score_table(rows)
            sections += [f"## {name.replace('_', ' ').capitalize()}", table]
    sections.append(f"Seed {seed}, on {hardware['cores']} cores of {hardware['processor']}{gpu}.")
    write_json(experiment.workdir / "results.json", record)
    write_text(experiment.workdir / "results.md", "\n\n".join(sections) + "\n")


def _figure(value: float | None, interval: Sequence[float] | None = None, sign: str = "") -> str:
    if value is None or isinstance(value, int):
        return "" if value is None else str(value)
    return f"{value:{sign}.1f}" + (
        f" ({interval[0]:{sign}.1f} to {interval[1]:{sign}.1f})" if interval else ""
    )


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def _score_table(rows: Sequence[dict[str, Any]]) -> str:
    keys = [key for key in _COLUMNS if any(key in item for item in rows)]
    cells = [
        [item["name"], *(_figure(item.get(key), item.get(f"{key}_interval")) for key in keys)]
        for item in rows
    ]
    table = _markdown(["Name", *(_COLUMNS[key] for key in keys)], cells)
    if tangled := [f"{item['name']} ({item['approximate']})" for item in rows if item.get("approximate")]:
        table += f"\n\nStretches too tangled for the exact SER search: {', '.join(tangled)}."
    return table


def _comparison_table(rows: Sequence[dict[str, Any]]) -> str:
    cells = [
        [
            *(item[key] for key in ("question", "before", "after")),
            f"{item['metric'].upper()} {_figure(item['difference'], item['interval'], '+')}",
            "" if item["p_value"] is None else f"{item['p_value']:.3f}",
        ]
        for item in rows
    ]
    return _markdown(["Change", "From", "To", "Difference", "Paired p"], cells)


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
        "gpu": torch.cuda.get_device_name(chosen) if chosen.type == "cuda" else None,
    }
