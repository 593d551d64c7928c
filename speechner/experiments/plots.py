"""The plots of a recipe's results."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from speechner.experiments.speech.phases import PHASES
from speechner.experiments.tables import Rows
from speechner.storage.atomic import atomic_folder
from speechner.storage.text import read_json

log = logging.getLogger(__name__)

_CURVES = {"dev_wer": "WER on dev, greedy", "dev_ser": "SER on dev, greedy", "dev_f1": "Taggers' F1 on dev"}
_ERRORS = ("substitutions", "deletions", "insertions")
_LABELS_SHOWN, _SYSTEMS_SHOWN = 20, 2
# Labels are users' text, and `$` would start a formula. The salt makes each run's file the same.
_STYLE = {
    "text.parse_math": False,
    "svg.hashsalt": "speechner",
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def write_plots(workdir: Path, systems: Rows) -> dict[str, str]:
    """Draw the plots into the workdir, and return the path of each under its title."""
    try:
        import matplotlib
    except ImportError:
        log.warning("the results have no plots, since matplotlib is not installed")
        return {}
    curves = {path.stem: read_json(path) for path in sorted((workdir / "curves").glob("*.json"))}
    written = {}
    style = matplotlib.rc_context(_STYLE)  # type: ignore[arg-type]
    with style, atomic_folder(workdir / "plots", keep_others=True) as folder:
        drawn = {
            "Learning curves": _learning_curves(curves),
            "Systems": _systems(systems),
            "Errors by label": _errors_by_label(systems),
        }
        for title, figure in drawn.items():
            if figure:
                name = f"{title.lower().replace(' ', '-')}.svg"
                figure.savefig(folder / name, metadata={"Date": None})
                written[title] = f"plots/{name}"
    return written


def _panels(count: int, height: float, width: float = 5.0) -> tuple[Any, Sequence[Any]]:
    from matplotlib.figure import Figure

    figure = Figure((width * count, height), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False)[0]


def _epochs_before(name: str, curves: Mapping[str, Rows]) -> int:
    """Each phase's curve starts where that of its parent ends."""
    parent = PHASES[name].parent if name in PHASES else None
    return len(curves[parent]) + _epochs_before(parent, curves) if parent and parent in curves else 0


def _learning_curves(curves: Mapping[str, Rows]) -> Any:
    def series(key: str) -> Iterator[tuple[str, list[int], list[float]]]:
        for name, rows in curves.items():
            if points := [row for row in rows if row.get(key) is not None]:
                yield (
                    name,
                    [_epochs_before(name, curves) + row["epoch"] for row in points],
                    [row[key] for row in points],
                )

    shown = {title: found for key, title in _CURVES.items() if (found := list(series(key)))}
    if not shown:
        return None
    figure, panels = _panels(len(shown), 4.0, 5.0 if len(shown) > 1 else 7.0)
    for axes, (title, lines) in zip(panels, shown.items(), strict=True):
        for rank, (name, epochs, values) in enumerate(lines):
            colour = f"C{list(curves).index(name) % 10}"
            axes.plot(epochs, values, ".-" if rank < 10 else ".--", color=colour, label=name)
        axes.set(title=title, xlabel="Epoch", ylabel="%")
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend(fontsize=7, frameon=False)
    return figure


def _systems(systems: Rows) -> Any:
    by_runs = any("runs" in row for row in systems)
    keys = ("f1", "cer") if by_runs else ("ser", "wer")
    shown = {key: rows for key in keys if (rows := [row for row in systems if row.get(key) is not None])}
    if not shown:
        return None
    figure, panels = _panels(len(shown), 1.2 + 0.27 * len(systems), 5.5)
    for axes, (key, rows) in zip(panels, shown.items(), strict=True):
        for rank, row in enumerate(rows):
            spread = row.get(f"{key}_std") or 0.0
            axes.hlines(rank, *(row.get(f"{key}_interval") or (row[key] - spread, row[key] + spread)))
        axes.plot([row[key] for row in rows], range(len(rows)), "o")
        axes.set_yticks(range(len(rows)), [row["name"] for row in rows])
        axes.set(
            title=f"{key.upper()}, with its {'standard deviation' if by_runs else '95% interval'}", xlabel="%"
        )
        axes.grid(axis="x", alpha=0.3)
        axes.invert_yaxis()
    return figure


def _errors_by_label(systems: Rows) -> Any:
    """The errors of the best system beside those of the best system of another kind."""
    best: dict[str, Mapping[str, Any]] = {}
    for row in sorted(
        (row for row in systems if row.get("labels")), key=lambda row: row.get("ser") or row.get("cer") or 0
    ):
        # The rows of a text recipe have no kind, and are told apart by their scheme, such as `3pass`.
        best.setdefault(row.get("kind") or row["name"].partition("-")[0], row)
    rows = list(best.values())[:_SYSTEMS_SHOWN]
    if not rows:
        return None
    labels = sorted(rows[0]["labels"], key=lambda label: -rows[0]["labels"][label]["cost"])[:_LABELS_SHOWN]
    figure, panels = _panels(len(rows), 1.3 + 0.24 * len(labels), 5.5)
    for axes, row in zip(panels, rows, strict=True):
        counts = [row["labels"].get(label, {}) for label in labels]
        for rank, kind in enumerate(_ERRORS):
            before = [sum(item.get(name, 0) for name in _ERRORS[:rank]) for item in counts]
            axes.barh(range(len(labels)), [item.get(kind, 0) for item in counts], left=before, label=kind)
        names = [f"{label} ({item.get('slots', 0)})" for label, item in zip(labels, counts, strict=True)]
        axes.set_yticks(range(len(labels)), names)
        axes.set(title=row["name"], xlabel="Errors, by label (reference slots)")
        axes.invert_yaxis()
        axes.legend(frameon=False)
    for axes in panels[1:]:
        axes.sharex(panels[0])
        axes.autoscale(axis="x")
    return figure
