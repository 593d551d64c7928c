"""Stages 6 and 7. Each test set is heard once, and every system then works from the same steps."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speechner.acoustic.word_head.steps import Steps
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance, read_manifest, transcripts_of, write_manifest
from speechner.decoding.greedy import GreedySearch
from speechner.errors import SpeechnerError
from speechner.experiments.claims import Claim, end_to_end_claims, tested
from speechner.experiments.end_to_end.labelling import tagger_state
from speechner.experiments.end_to_end.preparation import LANGUAGE
from speechner.experiments.end_to_end.settings import EndToEndSettings
from speechner.experiments.experiment import Experiment, folder_state
from speechner.experiments.results import RESULTS, write_results
from speechner.experiments.runner import Stage
from speechner.experiments.speech.rows import CHAINS, CtcRow, RowKind, decoded_file
from speechner.experiments.speech.scoring import system_row
from speechner.experiments.speech.training import FEATURES
from speechner.recognisers.ctc import CtcRecogniser
from speechner.recognisers.ctc_models import load_ctc_model
from speechner.recognisers.transducer_ctc.clips import heard_clips
from speechner.recognisers.transducer_ctc.front_end import ParakeetFrontEnd
from speechner.recognisers.transducer_ctc.model import TransducerModel
from speechner.scoring.report import Score, score_corpus
from speechner.tagging.kinds import load_tagger

log = logging.getLogger(__name__)

_REAL_SPEECH = "commonvoice-fr"
# The true words of all the test split, with no sound.
_TEXT = "manual_transcripts"
_PARAKEET, _PIPELINE = "asr@parakeet", "pipeline@parakeet"
_ABLATIONS: dict[str, Callable[[Steps], Steps]] = {
    "no-sound": lambda steps: replace(steps, sounds=None),
    "no-alternatives": lambda steps: replace(steps, alternatives=()),
}
_NOTE = (
    "The test split's speech is synthetic, from espeak-ng, in voices that training never hears. Common Voice "
    "is real speech. All the trees are model-labelled."
)


def lm_file(name: str) -> str:
    return f"lm/full-{name}.arpa.gz"


@dataclass(frozen=True)
class Evaluation:
    experiment: Experiment
    settings: EndToEndSettings

    def stages(self) -> list[Stage]:
        settings = self.settings
        outputs = [f"models/{row}" for row in self._models]
        outputs += (decoded_file(row, name) for name in self._sets for row in self._kinds)
        real = [folder_state(path) for name, path in self._sets.items() if name == _REAL_SPEECH]
        defining = [settings.beam.model_dump(), settings.tune, settings.tuning_clips, real, tagger_state()]
        return [
            Stage(6, "decode", self._decode, outputs, [0, 1, 3, 4], defining, [("kenlm", "lm")]),
            Stage(7, "score", self._score, RESULTS, [0, 6]),
        ]

    @property
    def _models(self) -> dict[str, CtcRow]:
        lms = (None, *self.settings.lms)
        chains = {f"e2e-{chain}-{lm or 'greedy'}": CtcRow(chain, lm) for chain in CHAINS for lm in lms}
        return {"asr-greedy": CtcRow("asr", None), **chains}

    @property
    def _shipped(self) -> str:
        return f"e2e-curriculum-{self.settings.lms[-1]}"

    @property
    def _kinds(self) -> dict[str, RowKind]:
        return {
            _PARAKEET: RowKind.RECOGNISER,
            **{name: row.kind for name, row in self._models.items()},
            **{f"{self._shipped}-{name}": RowKind.END_TO_END for name in _ABLATIONS},
            _PIPELINE: RowKind.PIPELINE,
        }

    @property
    def _sets(self) -> dict[str, Path]:
        corpus, test = self.experiment.corpus, self.experiment.workdir / "data/test.jsonl"
        real = corpus and corpus / _REAL_SPEECH / "manifest.jsonl"
        return {"test": test, _TEXT: test} | ({_REAL_SPEECH: real} if real and real.is_file() else {})

    def _lines(self, name: str) -> list[Utterance]:
        lines = read_manifest(self._sets[name])
        return [line.in_language(LANGUAGE) for line in lines if line.audio or name == _TEXT]

    def _decode(self, checkpoints: Path) -> None:
        heard = {name: list(self._heard(name)) for name in self._sets}

        def write(row: str, decode: Callable[[Steps], Transcript]) -> None:
            log.info("decoding with %s", row)
            for name, pairs in heard.items():
                found = (replace(line, transcript=decode(steps)) for line, steps in pairs)
                write_manifest(self.experiment.workdir / decoded_file(row, name), found)

        tagger = load_tagger(device=self.experiment.device)
        write(_PARAKEET, lambda steps: Transcript(steps.words, language=LANGUAGE))
        write(_PIPELINE, lambda steps: tagger.tag([Transcript(steps.words, language=LANGUAGE)])[0])
        for row in self._models:
            recogniser = self._saved(row)
            write(row, _decoder(recogniser))
            for name, change in _ABLATIONS.items() if row == self._shipped else ():
                write(f"{row}-{name}", _decoder(recogniser, change))

    def _heard(self, name: str) -> Iterator[tuple[Utterance, Steps]]:
        lines = self._lines(name)
        if name == _TEXT:
            yield from ((line, Steps(line.words)) for line in lines)
            return
        assert self.settings.encoder is not None
        front_end = ParakeetFrontEnd(
            self.settings.encoder.name, device=self.experiment.device, language=LANGUAGE
        )
        outcomes = heard_clips(front_end, lines, self.experiment.workdir / FEATURES)
        for line, outcome in zip(lines, outcomes, strict=True):
            if isinstance(outcome, SpeechnerError):
                log.warning("%s; its words and slots count as deleted", outcome)
            else:
                yield line, outcome

    def _saved(self, row: str) -> CtcRecogniser:
        experiment, (phase, lm) = self.experiment, self._models[row]
        workdir = experiment.workdir
        model = load_ctc_model(workdir / f"acoustic/{phase}", experiment.device, workdir / FEATURES)
        recogniser = CtcRecogniser(model, None, LANGUAGE, experiment.jobs, rules=row == self._shipped)
        if lm:
            recogniser = recogniser.with_nesting_of(
                line.transcript for line in experiment.read_split("train")
            )
            recogniser = recogniser.with_lm(workdir / lm_file(lm), self.settings.beam)
            if self.settings.tune:
                recogniser = recogniser.tuned(experiment.read_split("dev"), self.settings.tuning_clips)
        recogniser.save(workdir / f"models/{row}")
        return recogniser

    def _score(self, checkpoints: Path) -> None:
        lm, shipped, tables = self.settings.lms[-1], self._shipped, {}
        claims = [
            *end_to_end_claims(lm),
            Claim("The pipeline beats end-to-end", shipped, _PIPELINE, -5.8),
            Claim("The sound helps", f"{shipped}-no-sound", shipped),
            Claim("Other likely words help", f"{shipped}-no-alternatives", shipped, None, "wer"),
        ]
        for name in self._sets:
            kinds = self._kinds
            if name == _TEXT:
                kinds = dict.fromkeys([*list(self._models)[1:], _PIPELINE], RowKind.TAGGER)
            scores = self._scores(name, list(kinds))
            table, tests = ("systems", "comparisons") if name == "test" else (name, f"{name}_comparisons")
            tables[table] = [system_row(row, kinds[row], score) for row, score in scores.items()]
            tables[tests] = tested(claims, scores)
        write_results(self.experiment, self.settings, self.settings.training.seed, _NOTE, tables)

    def _scores(self, name: str, rows: Sequence[str]) -> Mapping[str, Score]:
        references, workdir = transcripts_of(self._lines(name)), self.experiment.workdir
        return {
            row: score_corpus(references, transcripts_of(read_manifest(workdir / decoded_file(row, name))))
            for row in rows
        }


def _decoder(
    recogniser: CtcRecogniser, change: Callable[[Steps], Steps] = lambda steps: steps
) -> Callable[[Steps], Transcript]:
    model = recogniser.acoustic
    assert isinstance(model, TransducerModel)
    search = recogniser.beam or GreedySearch(model.units)
    return lambda steps: (
        model.best(model.head.with_condensed(change(steps)), search, 1, LANGUAGE)[0].transcript
    )
