"""Running a recipe by name."""

import importlib
import logging
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from speechner import workers
from speechner.errors import SpeechnerError, UsageError
from speechner.experiments.expected_time import expected_time
from speechner.experiments.experiment import Experiment
from speechner.experiments.quick import on_a_sample, quick_layers, without_quick_table
from speechner.experiments.runner import Runner, Stage
from speechner.settings import merged, read_toml
from speechner.storage.atomic import write_json
from speechner.storage.locations import bundled
from speechner.storage.text import read_json
from speechner.storage.workdirs import check_workdir

log = logging.getLogger(__name__)

# Each module has a function `stages(experiment)`.
RECIPES = {
    "an4": "speechner.experiments.an4",
    "etape": "speechner.experiments.etape.recipe",
    "synthetic": "speechner.experiments.synthetic.recipe",
    "hipe": "speechner.experiments.hipe",
    "atis": "speechner.experiments.slots.atis",
    "massive": "speechner.experiments.slots.massive",
    "media": "speechner.experiments.slots.media",
    "custom": "speechner.experiments.custom",
    "french": "speechner.experiments.french.recipe",
    "end-to-end": "speechner.experiments.end_to_end.recipe",
}
FORMAT_VERSION = 1
_WORKDIR_FILE = "workdir.json"
_COMMON_FOLDERS = ("stages", "curves", "decoded", "plots")


def run_recipe(
    name: str,
    *,
    corpus: Path | None = None,
    workdir: Path | None = None,
    stage: int | None = None,
    stop_stage: int | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "auto",
    jobs: int = 1,
    dry_run: bool = False,
    show: Callable[[str], None] = log.info,
    quick: bool | None = None,
) -> Path:
    """Pass each line of the plan to `show`, run the plan unless `dry_run`, and return the workdir.

    The other arguments are the options of `speechner recipe`. The workdir remembers `corpus`, `settings`
    and `quick`. Raises `UsageError` for a wrong name, stage or setting, and `SpeechnerError` if a stage
    fails.
    """
    if name not in RECIPES:
        raise UsageError(f"no recipe {name!r}; choose from {', '.join(RECIPES)}")
    workdir = workdir or Path("exp") / (f"{name}-quick" if quick else name)
    remembered = _remembered(workdir, name)
    if quick and not remembered["quick"] and (workdir / "stages").exists():
        raise UsageError(f"--quick would replace the full run in {workdir}; choose another --workdir")
    quick = remembered["quick"] if quick is None else quick
    corpus = corpus.resolve() if corpus else remembered["corpus"] and Path(remembered["corpus"])
    if corpus and not corpus.is_dir():
        raise SpeechnerError(f"the corpus folder {corpus} does not exist; give it with --corpus")
    settings = merged(remembered["settings"], settings or {})
    defaults = read_toml(bundled("recipes") / name / "settings.toml")
    experiment = Experiment(name, workdir, corpus, [defaults], device, jobs, quick, dry_run)
    runner = Runner(workdir, _stages(experiment, settings))
    written = [name for item in runner.stages.values() for name in (*item.outputs, *item.other_outputs)]
    is_new = not (workdir / _WORKDIR_FILE).exists()
    workers.by_leader(
        lambda: check_workdir(workdir, [*written, *_COMMON_FOLDERS], is_new=is_new, corpus=corpus)
    )
    with nullcontext() if dry_run else workers.holding(workdir):
        steps = runner.plan(stage, stop_stage)
        for step in steps:
            show(str(step))
        if expectation := expected_time(experiment, steps):
            show(expectation)
        if not dry_run:
            remembered |= {"corpus": corpus and str(corpus), "settings": settings, "quick": quick}
            workers.by_leader(lambda: write_json(workdir / _WORKDIR_FILE, remembered))
            runner.run(steps)
    return workdir


def _stages(experiment: Experiment, users: Mapping[str, Any]) -> list[Stage]:
    """`experiment` has only the recipe's defaults so far."""
    stages_of = importlib.import_module(RECIPES[experiment.name]).stages
    if not experiment.quick:
        return stages_of(replace(experiment, layers=[*experiment.layers, without_quick_table(users)]))
    quick, layers = quick_layers(experiment.name, users)
    preparation, *others = stages_of(replace(experiment, layers=[*experiment.layers, *layers]))
    return [on_a_sample(preparation, experiment.workdir, quick), *others]


def _remembered(workdir: Path, name: str) -> dict[str, Any]:
    remembered = {
        "format_version": FORMAT_VERSION,
        "recipe": name,
        "corpus": None,
        "settings": {},
        "quick": False,
    }
    if (workdir / _WORKDIR_FILE).exists():
        remembered |= read_json(workdir / _WORKDIR_FILE)
    if remembered["format_version"] != FORMAT_VERSION:
        raise SpeechnerError(f"{workdir} was made by a newer speechner: upgrade to use it")
    if remembered["recipe"] != name:
        raise UsageError(f"{workdir} belongs to the recipe {remembered['recipe']}; choose another --workdir")
    return remembered
