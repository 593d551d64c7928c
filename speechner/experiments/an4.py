"""The `an4` recipe: the paper's systems on a small corpus of real English voices."""

from pathlib import Path

from pydantic import Field

from speechner.corpora.an4 import read_an4
from speechner.corpora.splits import hold_out
from speechner.experiments.experiment import MANIFESTS, Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import SpeechSettings, speech_settings
from speechner.experiments.speech.stages import speech_stages
from speechner.storage.archives import fetch_archive, github_archive

_NOTE = "Scored on AN4's official test set. The reference trees are derived by rule from the file names."


class An4Settings(SpeechSettings):
    source: str = github_archive("cmusphinx/an4", "b567d132f43304e70a2b2eca6077f22255311812")
    # The share of the training speakers that is held out as dev.
    dev_share: float = Field(default=0.1, gt=0, lt=1)


def stages(experiment: Experiment) -> list[Stage]:
    settings = speech_settings(An4Settings, experiment.layers)

    def prepare(checkpoints: Path) -> None:
        corpus = experiment.corpus or fetch_archive("an4", settings.source)
        train, dev = hold_out(read_an4(corpus, "train"), settings.dev_share)
        experiment.write_splits(train, dev, read_an4(corpus, "test"))

    source = experiment.corpus_state() or settings.source
    return [
        Stage(0, "prepare", prepare, MANIFESTS, depends_on=[source, settings.dev_share]),
        *speech_stages(experiment, settings, "en", _NOTE),
    ]
