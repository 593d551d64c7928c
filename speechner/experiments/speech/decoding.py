"""Stage 6: each system is tuned on dev and saved, and its folder then decodes the test sets."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from speechner import workers
from speechner.corpora.manifest import Utterance, read_manifest, write_manifest
from speechner.errors import SpeechnerError, UsageError
from speechner.experiments.experiment import Experiment, folder_state
from speechner.experiments.parts import Parts
from speechner.experiments.runner import Stage
from speechner.experiments.speech.kaldi import KaldiTraining
from speechner.experiments.speech.language_models import lm_file
from speechner.experiments.speech.rows import KALDI_ROW, MANUAL, Rows, decoded_file, pipeline_row
from speechner.experiments.speech.settings import SpeechSettings
from speechner.experiments.speech.training import FEATURES
from speechner.progress import progress_bar
from speechner.recognisers.catalogue import open_recogniser
from speechner.recognisers.ctc import CtcRecogniser
from speechner.recognisers.ctc_models import load_ctc_model
from speechner.recognisers.sources import is_ctm
from speechner.systems.folders import load, save_pipeline
from speechner.systems.system import System
from speechner.tagging.catalogue import load_tagger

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
        outputs = [f"models/{row}" for row in rows.own] + self._kaldi.outputs()
        outputs += map(decoded_file, (*rows.systems, *rows.on_manual_transcripts))
        outputs += (decoded_file(row, name) for name in self.other_sets for row in rows.own)
        sources = {name: self._state_of(name) for name in rows.other_recognisers}
        defining = [settings.beam.model_dump(), settings.tune, settings.tuning_clips, sources]
        modules = [("kenlm", "lm"), *[("pyctcdecode", "lm")] * (settings.beam.search == "pyctcdecode")]
        needs, check = [0, 1, 3, 4, 5], self._kaldi.check
        return Stage(6, "decode", self._run, outputs, needs, defining, modules, shared=True, check=check)

    def _state_of(self, recogniser: str) -> str:
        """What identifies a recogniser. It is asked before any training, so a mistyped one shows at once."""
        source = self._rows.sources[recogniser]
        if source == KALDI_ROW:
            return self._kaldi.state()
        if source in self._rows.ctc:
            return source
        if Path(source).exists():
            return folder_state(Path(source))
        try:
            # A pretrained recogniser knows the full name of its weights.
            return getattr(open_recogniser(source), "source", source)
        except UsageError as error:
            raise UsageError(f"recognisers.{recogniser}: {error}") from error

    @cached_property
    def _rows(self) -> Rows:
        return Rows(self.settings)

    @cached_property
    def _kaldi(self) -> KaldiTraining:
        return KaldiTraining(self.experiment, self.settings, self.language)

    def _path(self, relative: str) -> Path:
        return self.experiment.workdir / relative

    def _run(self, checkpoints: Path) -> None:
        test = [line for line in self.experiment.read_split("test") if line.audio]
        sets = {"test": test} | {name: read_manifest(path) for name, path in self.other_sets.items()}
        rows, taggers = self._rows, self.settings.taggers
        others = {name: row for name, row in rows.other_recognisers.items() if row not in rows.ctc}
        parts = Parts(checkpoints, len(rows.ctc) + self.settings.kaldi.train + len(others) + len(taggers))
        for row in rows.ctc:
            parts.run(f"decoding with {row}", self._files([row], sets), partial(self._decode, row, sets))
        if self.settings.kaldi.train:
            files = map(self._path, self._kaldi.outputs())
            parts.run("training the chain recogniser", files, partial(workers.by_leader, self._kaldi.run))
        word_rows = rows.other_recognisers
        for name, row in others.items():
            try:
                work = partial(self._recognise, name, row, test)
                parts.run(f"recognising with {name}", self._files([row], sets), work)
            except SpeechnerError as error:
                # A failed download must not hold up the other rows. The stage will run again next time.
                log.error("the rows @%s are left out: %s", name, error)
                del word_rows[name]
                for stale in self._path("decoded").glob(f"*@{name}.jsonl"):
                    stale.unlink(missing_ok=True)
        for tagger in taggers:
            read = [*rows.ctc, *others.values()]
            written = [row for row, pipeline in rows.pipelines.items() if pipeline.tagger == tagger]
            written += (f"{tagger}@{MANUAL}", *(pipeline_row(tagger, name) for name in word_rows))
            tag = partial(workers.by_leader, partial(self._tag, tagger, list(sets), word_rows))
            parts.run(f"tagging with {tagger}", self._files([*read, *written], sets), tag)
        if word_rows == rows.other_recognisers:
            parts.forget()

    def _files(self, rows: Iterable[str], sets: Iterable[str]) -> Iterator[Path]:
        for row in rows:
            yield from map(self._path, (f"models/{row}", *(decoded_file(row, name) for name in sets)))

    def _decode(self, row: str, sets: Mapping[str, Sequence[Utterance]]) -> None:
        workers.by_leader(partial(self._save_ctc, row))
        system = load(self._path(f"models/{row}"), device=self.experiment.device, jobs=self.experiment.jobs)
        for name, lines in sets.items():
            decode = partial(_decoded, system, f"the {name} set")
            self._write(decoded_file(row, name), _successes(workers.in_shares(lines, decode)))

    def _save_ctc(self, row: str) -> None:
        experiment, (phase, lm) = self.experiment, self._rows.ctc[row]
        acoustic = load_ctc_model(self._path(f"acoustic/{phase}"), experiment.device, self._path(FEATURES))
        trees = (line.transcript for line in experiment.training_lines(trees=True))
        recogniser = CtcRecogniser(acoustic, None, self.language, experiment.jobs).with_nesting_of(trees)
        if lm:
            path = self._path(lm_file("full" if acoustic.units.labels else "words", lm))
            recogniser = recogniser.with_lm(path, self.settings.beam)
            if self.settings.tune and recogniser.beam:
                recogniser = recogniser.tuned(experiment.read_split("dev"), self.settings.tuning_clips)
        recogniser.save(self._path(f"models/{row}"))

    def _source_of(self, recogniser: str) -> str:
        """What `open_recogniser` takes for the recogniser of this name after `@`."""
        source = self._rows.sources[recogniser]
        if source in (*self._rows.ctc, KALDI_ROW):
            return str(self._path(f"models/{source}"))
        return str(Path(source).absolute()) if Path(source).is_file() else source

    def _recognise(self, name: str, row: str, test: Sequence[Utterance]) -> None:
        source = self._source_of(name)
        recogniser = open_recogniser(source, device=self.experiment.device, jobs=self.experiment.jobs)
        decode = partial(_decoded, System(recogniser, language=self.language), "the test set")
        # A CTM's words are shared out among all the lines of a recording, so one call must have them all.
        outcomes = decode(test) if is_ctm(source) else workers.in_shares(test, decode)
        self._write(decoded_file(row), _successes(outcomes))

    def _tag(self, name: str, sets: Sequence[str], word_rows: Mapping[str, str]) -> None:
        """Save the pipelines of one tagger, and tag the words that their recognisers have already written.

        `word_rows` maps the name after `@` of each other recogniser to the row that holds its words.
        """
        tagger = load_tagger(self._path(f"{self.tagger_folder}/{name}"), self.experiment.device)
        inputs = {decoded_file(f"{name}@{MANUAL}"): "data/test.jsonl"}
        for row, pipeline in self._rows.pipelines.items():
            if pipeline.tagger == name:
                recogniser = open_recogniser(self._path(f"models/{pipeline.recogniser}"), device="cpu")
                save_pipeline(self._path(f"models/{row}"), recogniser, tagger)
                inputs |= {decoded_file(row, key): decoded_file(pipeline.recogniser, key) for key in sets}
        for other, words_row in word_rows.items():
            row, source = pipeline_row(name, other), self._source_of(other)
            inputs[decoded_file(row)] = decoded_file(words_row)
            if is_ctm(source):
                tagger.save(self._path(f"models/{row}"))
            else:
                save_pipeline(self._path(f"models/{row}"), open_recogniser(source, device="cpu"), tagger)
        system = load(self._path(f"models/{pipeline_row(name)}"), device=self.experiment.device)
        for output, words in inputs.items():
            self._write(output, system.tag_all(read_manifest(self._path(words))))

    def _write(self, relative: str, lines: Iterable[Utterance]) -> None:
        workers.by_leader(lambda: write_manifest(self._path(relative), lines))


def _decoded(system: System, title: str, lines: Sequence[Utterance]) -> Iterator[Utterance | SpeechnerError]:
    with progress_bar(title, len(lines)) as advance:
        for outcome in system.decode_all(lines):
            advance(1)
            yield outcome


def _successes(outcomes: Iterable[Utterance | SpeechnerError]) -> list[Utterance]:
    results = []
    for outcome in outcomes:
        if isinstance(outcome, SpeechnerError):
            log.warning("%s; its words and slots count as deleted", outcome)
        else:
            results.append(outcome)
    return results
