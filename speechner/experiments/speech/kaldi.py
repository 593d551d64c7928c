"""The chain recogniser as part of a speech recipe.

It is trained in stage 6, which no other training follows, so turning it on trains no other system again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speechner.corpora.manifest import Utterance
from speechner.experiments.experiment import Experiment
from speechner.experiments.speech.language_models import lm_file
from speechner.experiments.speech.rows import KALDI_ROW
from speechner.experiments.speech.settings import SpeechSettings
from speechner.recognisers.kaldi.programs import search_path
from speechner.recognisers.kaldi.training import train_kaldi
from speechner.storage.archives import fetched_corpus_of
from speechner.storage.atomic import write_json
from speechner.storage.digests import digest_of, digest_of_files
from speechner.storage.text import read_json

_PASSES = "decoded/kaldi-passes.json"


@dataclass(frozen=True)
class KaldiTraining:
    experiment: Experiment
    settings: SpeechSettings
    language: str

    def outputs(self) -> list[str]:
        return [f"models/{KALDI_ROW}", _PASSES] if self.settings.kaldi.train else []

    def check(self) -> None:
        if self.settings.kaldi.train:
            search_path()

    def state(self) -> str:
        """All that shapes it, apart from the earlier stages."""
        kaldi = self.settings.kaldi
        return digest_of([kaldi.model_dump(), kaldi.lexicon and digest_of_files(kaldi.lexicon)])

    def run(self) -> None:
        """Save the recogniser, and what each of its steps changes."""
        experiment, kaldi, workdir = self.experiment, self.settings.kaldi, self.experiment.workdir
        train = list(experiment.training_lines(audio=True))
        dev, test = ([line for line in experiment.read_split(name) if line.audio] for name in ("dev", "test"))
        trained = train_kaldi(
            train,
            dev,
            {name: workdir / lm_file("words", name) for name in kaldi.lms},
            kaldi,
            workdir / "training/kaldi",
            language=self.language,
            corpus=self._corpus(train),
            tune=self.settings.tune,
            use_gpu=experiment.device != "cpu",
            jobs=experiment.jobs,
        )
        trained.recogniser().save(workdir / f"models/{KALDI_ROW}")
        write_json(workdir / _PASSES, trained.passes(test))

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        return (
            {"kaldi_passes": read_json(self.experiment.workdir / _PASSES)}
            if self.settings.kaldi.train
            else {}
        )

    def _corpus(self, train: Sequence[Utterance]) -> Path | None:
        clip = next((line.audio for line in train if line.audio), None)
        return self.experiment.corpus or (clip and fetched_corpus_of(clip))
