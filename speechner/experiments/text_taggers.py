"""Stage 5 of every recipe that compares taggers."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from speechner.corpora.manifest import Utterance
from speechner.experiments.experiment import EXTRA_MANIFEST, Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.side_by_side import run_side_by_side
from speechner.experiments.treebanks import conllu_files, located
from speechner.storage.atomic import write_bytes
from speechner.storage.digests import digest_of, digest_of_files
from speechner.storage.model_folder import copy_model
from speechner.tagging.catalogue import TRANSFORMER, TaggerName, TaggerSettings, train_tagger
from speechner.tagging.labellers.boosting_settings import BoostingSettings
from speechner.tagging.labellers.crf import CrfLabeller, CrfSettings
from speechner.tagging.labellers.parts_of_speech import train_parts_of_speech
from speechner.tagging.tagger import Tagger
from speechner.training.loop import CURVES
from speechner.training.settings import defining_settings

log = logging.getLogger(__name__)

# A CRF has no checkpoint, so a finished tagger is kept whole for a run that resumes.
_FINISHED = "finished"
_TRAINING_FILES = ("data/train.jsonl", "data/dev.jsonl", EXTRA_MANIFEST)


def retagged(tagger: Tagger, lines: Sequence[Utterance]) -> list[Utterance]:
    """The lines with the tagger's trees in the place of their own, which it is never shown."""
    found = tagger.tag([line.transcript.with_entities(()) for line in lines])
    return [replace(line, transcript=tree) for line, tree in zip(lines, found, strict=True)]


class TextTaggerSettings(TaggerSettings):
    taggers: tuple[TaggerName, ...] = Field(default=("3pass-crf",), min_length=1)
    # For parts of speech: a folder, or the address of an archive.
    treebanks: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class TextTaggers:
    """Saves each tagger under `folder`. With `runs`, each seed has a sub-folder of the tagger's folder."""

    experiment: Experiment
    settings: TextTaggerSettings
    folder: str
    spoken: bool
    runs: int | None = None

    def model_of(self, name: str, run: int = 0) -> str:
        return f"{self.folder}/{name}" + (f"/{run + 1}" if self.runs else "")

    def stage(self) -> Stage:
        defining = [self._defining(*item) for item in self._each_run()]
        outputs = [self.model_of(*item) for item in self._each_run()]
        return Stage(5, "text taggers", self._train_all, outputs, [0], [defining, self._treebanks()])

    def _title(self, name: str, run: int) -> str:
        return name + (f" run {run + 1}" if self.runs else "")

    def _each_run(self) -> list[tuple[str, int]]:
        return [(name, run) for name in self.settings.taggers for run in range(self.runs or 1)]

    def _treebanks(self) -> dict[str, Path | str]:
        return located(self.settings.treebanks, self.experiment.corpus)

    def _defining(self, name: str, run: int) -> list[Any]:
        classes = self.settings.word_classes
        own = defining_settings(self.settings.reseeded(run).of_tagger(name))
        return [name, own, self.spoken, classes and digest_of_files(classes)]

    def _jobs(self, parent: Path) -> dict[tuple[str, int], tuple[Path, Callable[[], None]]]:
        """Each run has checkpoints of its own, so adding or changing one trains no other again."""
        data = [digest_of_files(self.experiment.workdir / name) for name in _TRAINING_FILES]
        parts_of_speech = self._parts_of_speech(parent)
        jobs: dict[tuple[str, int], tuple[Path, Callable[[], None]]] = {}
        # The slow ones tend to be listed last, and should start first.
        for name, run in reversed(self._each_run()):
            features = None if name == TRANSFORMER else parts_of_speech
            key = digest_of([data, self._defining(name, run), features and features.name])
            folder = parent / f"5-{name}-{key}"
            jobs[name, run] = folder, partial(self._train, name, run, folder, features)
        return jobs

    def _train_all(self, checkpoints: Path) -> None:
        workdir, jobs = self.experiment.workdir, self._jobs(checkpoints.parent)
        waiting = {
            self._title(*item): job
            for item, (folder, job) in jobs.items()
            if not (folder / _FINISHED).exists()
        }
        cpu_only = [
            self._title(name, run)
            for name, run in jobs
            if isinstance(self.settings.of_tagger(name), CrfSettings | BoostingSettings)
        ]
        run_side_by_side(waiting, self.experiment, cpu_only)
        for (name, run), (folder, _) in jobs.items():
            copy_model(folder / _FINISHED, workdir / self.model_of(name, run))
            for curve in () if run else folder.rglob(CURVES):
                title = "-".join([name, *curve.relative_to(folder).parent.parts])
                write_bytes(workdir / "curves" / f"{title}.json", curve.read_bytes())

    def _train(self, name: str, run: int, folder: Path, parts_of_speech: Path | None) -> None:
        train_tagger(
            name,
            [line.transcript for line in self.experiment.training_lines(trees=True)],
            [line.transcript for line in self.experiment.read_split("dev")],
            self.settings.reseeded(run),
            folder,
            spoken=self.spoken,
            parts_of_speech=CrfLabeller.load(parts_of_speech) if parts_of_speech else None,
            device=self.experiment.device,
        ).save(folder / _FINISHED)

    def _parts_of_speech(self, parent: Path) -> Path | None:
        files = conllu_files(self._treebanks()) if set(self.settings.taggers) != {TRANSFORMER} else []
        folder = parent / f"5-parts-of-speech-{digest_of([self.spoken, *map(digest_of_files, files)])}"
        if not folder.exists() and (labeller := train_parts_of_speech(files, spoken=self.spoken)):
            labeller.save(folder)
        return folder if files else None
