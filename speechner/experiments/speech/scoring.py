"""Stage 7: the tables, and the files for the official scorer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import read_manifest, transcripts_of
from speechner.experiments.claims import Claim, end_to_end_claims, tagger_claims, tested
from speechner.experiments.experiment import STATISTICS, Experiment
from speechner.experiments.results import RESULTS, row, write_results
from speechner.experiments.runner import Stage
from speechner.experiments.speech.kaldi import KaldiTraining
from speechner.experiments.speech.language_models import LM_WEIGHTS
from speechner.experiments.speech.rows import PRETRAINED_PIPELINE, RowKind, Rows, decoded_file, pipeline_row
from speechner.experiments.speech.settings import SpeechSettings
from speechner.export.official import official_inline, official_pair
from speechner.scoring.report import Score, score_corpus
from speechner.storage.atomic import atomic_folder, write_json, write_text
from speechner.storage.text import read_json


def _transcripts(manifest: Path) -> dict[str, Transcript]:
    return transcripts_of(read_manifest(manifest))


def _table(scores: Mapping[str, Score], kinds: Mapping[str, RowKind]) -> list[dict[str, Any]]:
    return [system_row(name, kinds[name], score) for name, score in scores.items()]


def system_row(name: str, kind: RowKind, score: Score) -> dict[str, Any]:
    """The figures that apply to a system of this kind."""
    return row(name, score, slots=kind.finds_entities, words=kind.recognises_words) | {"kind": kind.value}


@dataclass(frozen=True)
class Scoring:
    """`note` says in the results what the test set is, and where its trees come from."""

    experiment: Experiment
    settings: SpeechSettings
    language: str
    other_sets: Mapping[str, Path]
    note: str

    def stage(self) -> Stage:
        return Stage(7, "score", self._run, RESULTS, [0, 4, 6], other_outputs=["official"])

    def _outputs(
        self, names: Iterable[str], test_set: str = "test"
    ) -> Iterator[tuple[str, dict[str, Transcript]]]:
        for name in names:
            if (path := self.experiment.workdir / decoded_file(name, test_set)).exists():
                yield name, _transcripts(path)

    def _scores(self, manifest: Path, names: Iterable[str], test_set: str = "test") -> dict[str, Score]:
        references = _transcripts(manifest)
        return {
            name: score_corpus(references, hypotheses) for name, hypotheses in self._outputs(names, test_set)
        }

    def _run(self, checkpoints: Path) -> None:
        workdir, rows = self.experiment.workdir, Rows(self.settings)
        test = workdir / "data/test.jsonl"
        scores = self._scores(test, rows.systems)
        tables = {
            "systems": _table(scores, rows.kinds),
            "comparisons": tested(self._claims(scores), scores),
            "manual_transcripts": _table(self._scores(test, rows.on_manual_transcripts), rows.kinds),
            **{
                name: _table(self._scores(path, rows.own, name), rows.kinds)
                for name, path in self.other_sets.items()
            },
            **(read_json(workdir / STATISTICS) if (workdir / STATISTICS).exists() else {}),
            **KaldiTraining(self.experiment, self.settings, self.language).tables(),
            "lm_weights": read_json(workdir / LM_WEIGHTS),
        }
        tagged = (name for name, kind in rows.kinds.items() if kind.finds_entities)
        self._export(_transcripts(test), tagged)
        write_results(self.experiment, self.settings, self.settings.training.seed, self.note, tables)

    def _claims(self, scores: Mapping[str, Score]) -> list[Claim]:
        rows, tagger, lm = Rows(self.settings), self.settings.taggers[-1], self.settings.lms[-1]
        claims = tagger_claims(pipeline_row("{}"))
        published_gain = {"3pass-crf": -4.5, "3pass-bilstm-crf": -5.0}.get(tagger)
        for name, words in rows.other_recognisers.items():
            if words in scores:
                worse, better = pipeline_row(tagger, name), pipeline_row(tagger)
                if (scores[words].wer or 0) < (scores[rows.recogniser].wer or 0):
                    worse, better = better, worse
                claims.append(Claim("A better recogniser helps", worse, better, published_gain))
        published_gap = -5.8 if (tagger, lm) == ("3pass-bilstm-crf", "4gram") else None
        overall = Claim(
            "The pipeline beats end-to-end", f"e2e-curriculum-{lm}", pipeline_row(tagger), published_gap
        )
        pretrained = [
            Claim("A pretrained encoder helps", f"e2e-curriculum-{lm}", f"e2e-pretrained-{lm}"),
            Claim("The pipeline beats end-to-end", f"e2e-pretrained-{lm}", PRETRAINED_PIPELINE),
        ]
        return [*claims, *end_to_end_claims(lm), overall, *pretrained]

    def _export(self, references: Mapping[str, Transcript], names: Iterable[str]) -> None:
        lost_slots = {}
        with atomic_folder(self.experiment.workdir / "official", keep_others=True) as folder:
            write_text(folder / "reference.ne", official_inline(list(references.values()), self.language))
            for name, hypotheses in self._outputs(names):
                aref, inline, lost_slots[name] = official_pair(references, hypotheses, self.language)
                write_text(folder / f"{name}.aref", aref)
                write_text(folder / f"{name}.ne", inline)
            write_json(folder / "lost_slots.json", lost_slots)
