"""The `massive` recipe."""

from pathlib import Path

from speechner.corpora.massive import read_massive
from speechner.experiments.experiment import MANIFESTS, Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.slots.comparison import Comparison, SlotSettings
from speechner.settings import validated
from speechner.storage.archives import fetch_archive


class MassiveSettings(SlotSettings):
    source: str
    locale: str = "fr-FR"


def stages(experiment: Experiment) -> list[Stage]:
    settings = validated(MassiveSettings, *experiment.layers)

    def prepare(checkpoints: Path) -> None:
        corpus = experiment.corpus or fetch_archive("massive", settings.source)
        experiment.write_splits(*read_massive(corpus, settings.locale).values())

    source = experiment.corpus_state() or settings.source
    note = f"Scored on the {settings.locale} test set of Amazon's MASSIVE."
    return [
        Stage(0, "prepare", prepare, MANIFESTS, depends_on=[source, settings.locale]),
        *Comparison(experiment, settings, note, {}).stages(),
    ]
