"""The `atis` recipe."""

from pathlib import Path

from pydantic import Field

from speechner.corpora.atis import read_atis
from speechner.corpora.splits import hold_out
from speechner.experiments.experiment import MANIFESTS, Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.slots.comparison import Comparison, SlotSettings
from speechner.settings import validated

_NOTE = "Scored on the test set of ATIS, with its word classes. Dev is held out from train."
_PAPER = {"boosting": 95.69, "mlp-softmax": 95.67, "mlp-crf": 95.45, "bi-jordan": 95.69, "bi-ejordan": 95.74}


class AtisSettings(SlotSettings):
    dev_share: float = Field(default=0.1, gt=0, lt=1)


def stages(experiment: Experiment) -> list[Stage]:
    settings, corpus = validated(AtisSettings, *experiment.layers), experiment.corpus
    later = Comparison(experiment, settings, _NOTE, _PAPER).stages()
    if corpus is None:
        advice = (
            "ATIS has no open licence, so it is not downloaded: give the folder of atis.train.tsv and "
            "atis.test.tsv with --corpus. `speechner recipe massive` runs the same taggers on an open corpus"
        )
        return [experiment.without_corpus(advice), *later]

    def prepare(checkpoints: Path) -> None:
        train, dev = hold_out(read_atis(corpus, "train"), settings.dev_share)
        experiment.write_splits(train, dev, read_atis(corpus, "test"))

    return [
        Stage(0, "prepare", prepare, MANIFESTS, depends_on=[experiment.corpus_state(), settings.dev_share]),
        *later,
    ]
