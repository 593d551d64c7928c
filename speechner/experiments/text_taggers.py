"""Stage 5 of every recipe that compares taggers."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import Field

from speechner.acoustic.settings import defining_settings
from speechner.errors import SpeechnerError
from speechner.experiments.experiment import Experiment
from speechner.experiments.runner import Stage
from speechner.storage.archives import fetch_archive
from speechner.tagging.catalogue import TaggerName, TaggerSettings, load_tagger, train_tagger
from speechner.tagging.labeller import Labeller
from speechner.tagging.parts_of_speech import train_parts_of_speech

log = logging.getLogger(__name__)

_CONLLU_PATTERNS = ("*.conllu", "sequoia-ud.*")


class TextTaggerSettings(TaggerSettings):
    taggers: tuple[TaggerName, ...] = Field(default=("3pass-crf",), min_length=1)
    # For parts of speech. A folder of that name in or beside the corpus wins over an address.
    treebanks: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class TextTaggers:
    """Each tagger goes to a model folder under `folder`."""

    experiment: Experiment
    settings: TextTaggerSettings
    folder: str
    spoken: bool

    def stage(self) -> Stage:
        settings = self.settings
        own = {name: defining_settings(settings.of_tagger(name)) for name in settings.taggers}
        treebanks = [str(self._local_treebank(name) or source) for name, source in settings.treebanks.items()]
        outputs = [f"{self.folder}/{name}" for name in settings.taggers]
        return Stage(5, "text taggers", self._train, outputs, [0], [own, treebanks])

    def _train(self, checkpoints: Path) -> None:
        experiment = self.experiment
        train = [line.transcript for line in experiment.training_lines(trees=True)]
        dev = [line.transcript for line in experiment.read_split("dev")]
        for name in self.settings.taggers:
            # A CRF has no checkpoint, so a finished tagger is kept whole for a run that resumes.
            finished = checkpoints / "finished" / name
            if not finished.exists():
                log.info("training %s", name)
                train_tagger(
                    name,
                    train,
                    dev,
                    self.settings,
                    checkpoints / name,
                    spoken=self.spoken,
                    parts_of_speech=None if name == "3pass-transformer" else self._parts_of_speech,
                    device=experiment.device,
                ).save(finished)
            load_tagger(finished, "cpu").save(experiment.workdir / self.folder / name)

    def _local_treebank(self, name: str) -> Path | None:
        source, corpus = self.settings.treebanks[name], self.experiment.corpus
        if "://" not in source:
            return Path(source).resolve() if source else None
        return (
            next((path for path in (corpus / name, corpus.parent / name) if path.is_dir()), None)
            if corpus
            else None
        )

    @cached_property
    def _parts_of_speech(self) -> Labeller | None:
        files: list[Path] = []
        for name, source in self.settings.treebanks.items():
            if not source:
                continue
            try:
                folder = self._local_treebank(name) or fetch_archive(name, source)
            except SpeechnerError as error:
                log.warning(
                    "no part of speech is learned from %s: %s", name, str(error).partition(": unpack")[0]
                )
                continue
            found = sorted({path for pattern in _CONLLU_PATTERNS for path in folder.rglob(pattern)})
            if not found:
                raise SpeechnerError(f"the treebank {folder} holds no .conllu file")
            files += found
        return train_parts_of_speech(files, spoken=self.spoken)
