"""The last line of a plan, which says how long to expect it to take."""

from collections.abc import Sequence

from speechner.experiments.experiment import Experiment
from speechner.experiments.runner import Step, stage_seconds
from speechner.progress import in_words
from speechner.settings import read_toml
from speechner.storage.locations import bundled


def expected_time(experiment: Experiment, steps: Sequence[Step]) -> str | None:
    """The workdir's own times if it has them, else the recipe's recorded ones. None if nothing will run."""
    names = [step.stage.name for step in steps if step.runs]
    if not names:
        return None
    earlier = stage_seconds(experiment.workdir)
    has_new_data = steps[0].stage.number == 0 and steps[0].reason.startswith("outdated")
    if earlier.keys() >= set(names) and not has_new_data:
        seconds = sum(earlier[name] for name in names)
        return f"time to expect: these stages last took {in_words(seconds)}, with the settings of that run"
    if experiment.quick:
        return "time to expect: a few minutes, with tiny models and a sample of the data (--quick)"
    recorded = read_toml(bundled("recipes") / "times.toml").get(experiment.name, "has not been timed")
    return f"time to expect: a whole run with the default settings {recorded}. --quick takes a few minutes"
