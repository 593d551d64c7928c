"""Stages 1 to 7: ASR, types, full trees, language models, text taggers, decoding and scoring."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from speechner.acoustic.device import choose_device
from speechner.acoustic.loop import CURVES
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.settings import defining_settings
from speechner.acoustic.training import train_acoustic
from speechner.annotation.targets import Level
from speechner.corpora.manifest import read_manifest, write_manifest
from speechner.errors import SpeechnerError
from speechner.experiments.experiment import Experiment
from speechner.experiments.results import RESULTS, Comparison, compared, row, write_results
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import Phase, SpeechSettings
from speechner.lm.estimation import estimate
from speechner.lm.presets import load_preset
from speechner.lm.sentences import to_sentence
from speechner.scoring.report import score_corpus
from speechner.storage.atomic import write_bytes
from speechner.systems.ctc import CtcRecogniser
from speechner.systems.folders import load, save_pipeline
from speechner.tagging.catalogue import TaggerSettings, load_tagger, train_tagger

log = logging.getLogger(__name__)

_CHAINS: tuple[Phase, ...] = ("direct", "curriculum")
# What each phase learns, and the phase that it starts from.
_PHASES: dict[Phase, tuple[Level, Phase | None]] = {
    "asr": ("words", None),
    "types": ("types", "asr"),
    "curriculum": ("full", "types"),
    "direct": ("full", "asr"),
}
_LM_LEVELS: tuple[Level, ...] = ("words", "full")
_SEARCH_MODULES = (("kenlm", "lm"), ("pyctcdecode", "lm"))
_TAGGER = "3pass-crf"
_PIPELINE = f"pipeline-{_TAGGER}"


@dataclass(frozen=True)
class SpeechStages:
    """`note` says in the results what the test set is, and where its trees come from."""

    experiment: Experiment
    settings: SpeechSettings
    language: str
    note: str

    def stages(self) -> list[Stage]:
        settings = self.settings
        presets = [load_preset(name).order for name in settings.lms]
        lm_files = [self._lm(level, name) for level in _LM_LEVELS for name in settings.lms]
        decoded = [path for name in self._rows() for path in (f"models/{name}", f"decoded/{name}.jsonl")]
        return [
            self._training_stage(1, "ASR", [0], "asr"),
            self._training_stage(2, "NER types", [0, 1], "types"),
            self._training_stage(3, "NER full", [0, 1, 2], "curriculum", "direct"),
            Stage(4, "LMs", self._estimate_lms, lm_files, [0], presets),
            Stage(
                5, "text taggers", self._train_tagger, [f"taggers/{_TAGGER}"], [0], settings.crf.model_dump()
            ),
            Stage(
                6,
                "decode",
                self._decode,
                decoded,
                [0, 1, 3, 4, 5],
                [settings.beam.model_dump(), settings.tune],
                _SEARCH_MODULES,
            ),
            Stage(7, "score", self._score, RESULTS, [0, 6]),
        ]

    def _path(self, relative: str) -> Path:
        return self.experiment.workdir / relative

    def _lm(self, level: Level, name: str) -> str:
        return f"lm/{level}-{name}.arpa"

    def _rows(self) -> list[str]:
        searches = ("greedy", *self.settings.lms)
        end_to_end = (f"e2e-{chain}-{search}" for chain in _CHAINS for search in searches)
        return ["asr-greedy", f"asr-{searches[-1]}", *end_to_end, _PIPELINE]

    def _training_stage(self, number: int, name: str, needs: list[int], *phases: Phase) -> Stage:
        settings = [defining_settings(self.settings.of_phase(phase)) for phase in phases]
        return Stage(
            number,
            name,
            partial(self._train, phases),
            [f"acoustic/{phase}" for phase in phases],
            needs,
            settings,
        )

    def _train(self, phases: tuple[Phase, ...], checkpoints: Path) -> None:
        train, dev = self.experiment.read_split("train"), self.experiment.read_split("dev")
        device = str(choose_device(self.experiment.device))
        for phase in phases:
            level, parent = _PHASES[phase]
            log.info("%s: learning %s%s", phase, level, f", from the {parent} model" if parent else "")
            init = AcousticModel.load(self._path(f"acoustic/{parent}")) if parent else None
            settings, folder = self.settings.of_phase(phase), checkpoints / phase
            model = train_acoustic(train, dev, settings, folder, level=level, init=init, device=device)
            model.save(self._path(f"acoustic/{phase}"))
            write_bytes(self._path(f"curves/{phase}.json"), (folder / CURVES).read_bytes())

    def _estimate_lms(self, checkpoints: Path) -> None:
        train = self.experiment.read_split("train")
        for level in _LM_LEVELS:
            sentences = [to_sentence(utterance.transcript, level, self.language) for utterance in train]
            for name in self.settings.lms:
                preset = load_preset(name)
                estimate(
                    sentences, preset.order, self._path(self._lm(level, name)), estimator=preset.estimator
                )

    def _train_tagger(self, checkpoints: Path) -> None:
        train, dev = (
            [item.transcript for item in self.experiment.read_split(name)] for name in ("train", "dev")
        )
        tagger = train_tagger(
            _TAGGER, train, dev, TaggerSettings(crf=self.settings.crf), checkpoints, spoken=True
        )
        tagger.save(self._path(f"taggers/{_TAGGER}"))

    def _recognisers(self) -> Iterator[tuple[str, CtcRecogniser]]:
        experiment, lms = self.experiment, self.settings.lms
        dev = experiment.read_split("dev")
        for phase in ("asr", *_CHAINS):
            prefix = phase if phase == "asr" else f"e2e-{phase}"
            acoustic = AcousticModel.load(self._path(f"acoustic/{phase}")).to(
                choose_device(experiment.device)
            )
            greedy = CtcRecogniser(acoustic, language=self.language, jobs=experiment.jobs)
            yield f"{prefix}-greedy", greedy
            for name in lms[-1:] if phase == "asr" else lms:
                lm = self._path(self._lm("words" if phase == "asr" else "full", name))
                searching = greedy.with_lm(lm, self.settings.beam)
                yield f"{prefix}-{name}", searching.tuned(dev) if self.settings.tune else searching

    def _decode(self, checkpoints: Path) -> None:
        for name, recogniser in self._recognisers():
            recogniser.save(self._path(f"models/{name}"))
            self._decode_test(name)
            if name == f"asr-{self.settings.lms[-1]}":
                save_pipeline(
                    self._path(f"models/{_PIPELINE}"),
                    recogniser,
                    load_tagger(self._path(f"taggers/{_TAGGER}")),
                )
                self._decode_test(_PIPELINE)

    def _decode_test(self, name: str) -> None:
        """From the saved folder, so that the table holds what `speechner decode` gives."""
        log.info("decoding the test set with %s", name)
        system = load(self._path(f"models/{name}"), device=self.experiment.device, jobs=self.experiment.jobs)
        results = []
        for outcome in system.decode_all(self.experiment.read_split("test")):
            if isinstance(outcome, SpeechnerError):
                log.warning("%s; its words and slots count as deleted", outcome)
            else:
                results.append(outcome)
        write_manifest(self._path(f"decoded/{name}.jsonl"), results)

    def _score(self, checkpoints: Path) -> None:
        references = {utterance.id: utterance.transcript for utterance in self.experiment.read_split("test")}
        scores = {
            name: score_corpus(
                references,
                {item.id: item.transcript for item in read_manifest(self._path(f"decoded/{name}.jsonl"))},
            )
            for name in self._rows()
        }
        systems = [row(name, score, slots=not name.startswith("asr")) for name, score in scores.items()]
        tables = {"systems": systems, "comparisons": compared(self._comparisons(), scores)}
        write_results(self.experiment, self.settings, self.settings.training.seed, self.note, tables)

    def _comparisons(self) -> list[Comparison]:
        best = self.settings.lms[-1]
        return [
            *(
                Comparison("Curriculum", f"e2e-direct-{search}", f"e2e-curriculum-{search}")
                for search in ("greedy", best)
            ),
            *(
                Comparison("Language model", f"e2e-{chain}-greedy", f"e2e-{chain}-{best}")
                for chain in _CHAINS
            ),
            Comparison("Language model", "asr-greedy", f"asr-{best}", "wer"),
            Comparison("Pipeline", f"e2e-curriculum-{best}", _PIPELINE),
        ]
