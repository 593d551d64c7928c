"""Stage 6: each system is tuned on dev and saved, and its folder then decodes the test sets."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from speechner import workers
from speechner.acoustic.model import AcousticModel
from speechner.corpora.manifest import Utterance, read_manifest, write_manifest
from speechner.errors import SpeechnerError, UsageError
from speechner.experiments.experiment import Experiment, folder_state
from speechner.experiments.runner import Stage
from speechner.experiments.speech.language_models import lm_file
from speechner.experiments.speech.rows import MANUAL, Rows, decoded_file, pipeline_row
from speechner.experiments.speech.settings import SpeechSettings
from speechner.recognisers.ctc import CtcRecogniser
from speechner.recognisers.imported_ctm import ctm_files, words_from_ctm
from speechner.recognisers.whisper.recogniser import WhisperRecogniser
from speechner.recognisers.whisper.weights import source_of
from speechner.storage.model_folder import DESCRIPTION
from speechner.systems.folders import load, save_pipeline
from speechner.systems.system import System
from speechner.tagging.catalogue import load_tagger
from speechner.training.device import choose_device

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoding:
    """`other_sets` are manifests that the recipe's own systems decode too."""

    experiment: Experiment
    settings: SpeechSettings
    language: str
    other_sets: Mapping[str, Path]
    tagger_folder: str = "taggers"

    def stage(self) -> Stage:
        rows, settings = self._rows, self.settings
        outputs = [f"models/{row}" for row in rows.own]
        outputs += map(decoded_file, (*rows.systems, *rows.on_manual_transcripts))
        outputs += (decoded_file(row, name) for name in self.other_sets for row in rows.own)
        sources = {name: self._state_of(name) for name in rows.other_recognisers}
        defining = [settings.beam.model_dump(), settings.tune, settings.tuning_clips, sources]
        modules = [("kenlm", "lm"), *[("pyctcdecode", "lm")] * (settings.beam.search == "pyctcdecode")]
        return Stage(6, "decode", self._run, outputs, [0, 1, 3, 4, 5], defining, modules, shared=True)

    def _state_of(self, recogniser: str) -> str:
        """Asked before any training, so that a mistyped source shows at once."""
        source = self.settings.recognisers[recogniser]
        if source in self._rows.ctc:
            return source
        if Path(source).exists():
            return folder_state(Path(source))
        if source.lower().endswith(".ctm"):
            raise UsageError(f"recognisers.{recogniser}: {source} does not exist")
        return source_of(source)

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self.settings)

    @cached_property
    def _device(self) -> str:
        return str(choose_device(self.experiment.device))

    def _path(self, relative: str) -> Path:
        return self.experiment.workdir / relative

    def _run(self, checkpoints: Path) -> None:
        test = [line for line in self.experiment.read_split("test") if line.audio]
        sets = {"test": test} | {name: read_manifest(path) for name, path in self.other_sets.items()}
        for row in self._rows.ctc:
            workers.by_leader(partial(self._save_ctc, row))
            system = load(self._path(f"models/{row}"), device=self._device, jobs=self.experiment.jobs)
            for name, lines in sets.items():
                log.info("decoding the %s set with %s", name, row)
                self._write(decoded_file(row, name), self._decoded(system, lines))
        heard = {}
        for name, row in self._rows.other_recognisers.items():
            try:
                if row not in self._rows.ctc:
                    log.info("recognising the test set with %s", name)
                    self._write(decoded_file(row), self._recognised(self.settings.recognisers[name], test))
                heard[name] = row
            except SpeechnerError as error:
                # Days of training are not held up by a download. The stage stays to be run again.
                log.error("the rows @%s are left out: %s", name, error)
                for stale in self._path("decoded").glob(f"*@{name}.jsonl"):
                    stale.unlink(missing_ok=True)
        for tagger in self.settings.taggers:
            workers.by_leader(partial(self._tag, tagger, list(sets), heard))

    def _save_ctc(self, row: str) -> None:
        phase, lm = self._rows.ctc[row]
        acoustic = AcousticModel.load(self._path(f"acoustic/{phase}")).to(choose_device(self._device))
        trees = (line.transcript for line in self.experiment.training_lines(trees=True))
        recogniser = CtcRecogniser(acoustic, None, self.language, self.experiment.jobs).knowing(trees)
        if lm:
            path = self._path(lm_file("full" if acoustic.units.labels else "words", lm))
            recogniser = recogniser.with_lm(path, self.settings.beam)
            if self.settings.tune:
                recogniser = recogniser.tuned(self.experiment.read_split("dev"), self.settings.tuning_clips)
        recogniser.save(self._path(f"models/{row}"))

    def _recognised(self, source: str, test: Sequence[Utterance]) -> list[Utterance]:
        path = Path(source)
        if (path / DESCRIPTION).is_file():
            recogniser = load(path, device=self._device, jobs=self.experiment.jobs).recogniser
            return self._decoded(System(recogniser, language=self.language), test)
        if path.is_file() or ctm_files(path):
            return words_from_ctm(path, test)
        return self._decoded(
            System(WhisperRecogniser(source, device=self._device), None, self.language), test
        )

    def _decoded(self, system: System, lines: Sequence[Utterance]) -> list[Utterance]:
        results = []
        for outcome in workers.in_shares(lines, system.decode_all):
            if isinstance(outcome, SpeechnerError):
                log.warning("%s; its words and slots count as deleted", outcome)
            else:
                results.append(outcome)
        return results

    def _tag(self, name: str, sets: Sequence[str], heard: Mapping[str, str]) -> None:
        """The pipelines of one tagger. They share the words that each recogniser has already written."""
        log.info("tagging with %s", name)
        tagger = load_tagger(self._path(f"{self.tagger_folder}/{name}"), self._device)
        jobs: dict[str, str] = {}
        for row, (recogniser, its_tagger) in self._rows.pipelines.items():
            if its_tagger == name:
                ctc = CtcRecogniser.load(self._path(f"models/{recogniser}"), "cpu")
                save_pipeline(self._path(f"models/{row}"), ctc, tagger)
                jobs |= {decoded_file(row, key): decoded_file(recogniser, key) for key in sets}
        jobs |= {decoded_file(pipeline_row(name, other)): decoded_file(row) for other, row in heard.items()}
        jobs[decoded_file(f"{name}@{MANUAL}")] = "data/test.jsonl"
        system = load(self._path(f"models/{pipeline_row(name)}"), device=self._device)
        for output, words in jobs.items():
            self._write(output, system.tag_all(read_manifest(self._path(words))))
        for other, row in heard.items():
            target = self._path(f"models/{pipeline_row(name, other)}")
            if row in self._rows.ctc:
                save_pipeline(target, CtcRecogniser.load(self._path(f"models/{row}"), "cpu"), tagger)
            else:
                tagger.save(target)

    def _write(self, relative: str, lines: Iterable[Utterance]) -> None:
        workers.by_leader(lambda: write_manifest(self._path(relative), lines))
