"""Stages 5 to 7: every run of every tagger is trained, decodes dev and test, and is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from pydantic import Field, PositiveInt

from speechner.corpora.manifest import read_manifest, transcripts_of, write_manifest
from speechner.experiments.claims import Claim, claim_row
from speechner.experiments.experiment import Experiment
from speechner.experiments.results import RESULTS, write_results
from speechner.experiments.runner import Stage
from speechner.experiments.text_taggers import TextTaggers, TextTaggerSettings, retagged
from speechner.scoring.campaigns.concepts import ConceptCounts, added, count_concepts, paired_concept_test
from speechner.scoring.report import score_corpus
from speechner.storage.model_folder import copy_model, parameter_count
from speechner.tagging.catalogue import SLOT_TAGGERS, TaggerName, load_tagger

_CLAIMS = (
    ("Label dependencies help", "mlp-softmax", "bi-ejordan"),
    ("Embedded labels beat one-hot", "jordan", "ejordan"),
    ("Embedded labels beat one-hot", "bi-jordan", "bi-ejordan"),
    ("eJordan beats a CRF layer", "mlp-crf", "bi-ejordan"),
    ("eJordan beats a CRF layer", "bigru-crf", "bi-ejordan"),
    ("A CRF layer adds to eJordan", "bi-ejordan", "bi-ejordan-crf"),
)
_METHOD = (
    "F1 is conlleval's and CER is the concept error rate: each a mean over the runs, with its standard "
    "deviation. A paired test resamples the test sentences, with the runs pooled."
)


class SlotSettings(TextTaggerSettings):
    taggers: tuple[TaggerName, ...] = Field(default=SLOT_TAGGERS, min_length=1)
    runs: PositiveInt = 10


@dataclass(frozen=True)
class Comparison:
    """`paper` holds the published F1 of the taggers that have one on this corpus."""

    experiment: Experiment
    settings: SlotSettings
    note: str
    paper: Mapping[str, float]
    spoken: bool = False

    def stages(self) -> list[Stage]:
        names, runs = self.settings.taggers, range(self.settings.runs)
        outputs = [_decoded(name, run, split) for name in names for run in runs for split in ("dev", "test")]
        outputs += (path for name in names for path in (f"models/{name}", f"decoded/{name}.jsonl"))
        return [
            self._taggers.stage(),
            Stage(6, "decode", self._decode, outputs, [0, 5]),
            Stage(7, "score", lambda _: self.write({}), RESULTS, [0, 6]),
        ]

    @cached_property
    def _taggers(self) -> TextTaggers:
        return TextTaggers(self.experiment, self.settings, "runs", self.spoken, self.settings.runs)

    def _decode(self, checkpoints: Path) -> None:
        workdir = self.experiment.workdir
        splits = {split: self.experiment.read_split(split) for split in ("dev", "test")}
        for name in self.settings.taggers:
            for run in range(self.settings.runs):
                tagger = load_tagger(workdir / self._taggers.model_of(name, run), self.experiment.device)
                for split, lines in splits.items():
                    write_manifest(
                        workdir / _decoded(name, run, split), retagged(tagger, lines), detailed=False
                    )
            on_dev = [added(counts).rates()["f1"] or 0.0 for counts in self._counts(name, "dev")]
            best = on_dev.index(max(on_dev))
            copy_model(workdir / self._taggers.model_of(name, best), workdir / "models" / name)
            kept = read_manifest(workdir / _decoded(name, best, "test"))
            write_manifest(workdir / f"decoded/{name}.jsonl", kept, detailed=False)

    def _counts(self, name: str, split: str) -> list[list[ConceptCounts]]:
        """The counts of each run, sentence by sentence."""
        references = transcripts_of(self.experiment.read_split(split))
        files = (self.experiment.workdir / _decoded(name, run, split) for run in range(self.settings.runs))
        return [count_concepts(references, transcripts_of(read_manifest(path))) for path in files]

    def write(self, other_tables: Mapping[str, Sequence[dict[str, Any]]]) -> None:
        systems, pooled, references = [], {}, transcripts_of(self.experiment.read_split("test"))
        for name in self.settings.taggers:
            test = self._counts(name, "test")
            pooled[name] = [added(runs) for runs in zip(*test, strict=True)]
            size = parameter_count(self.experiment.workdir / "models" / name)
            on_dev = _summary(self._counts(name, "dev"))["f1"]
            systems.append({"name": name, "parameters": size, **_summary(test), "dev_f1": on_dev})
            kept = transcripts_of(read_manifest(self.experiment.workdir / f"decoded/{name}.jsonl"))
            labels = score_corpus(references, kept, normalise=False).labels
            systems[-1]["labels"] = {label: counts.to_dict() for label, counts in labels.items()}
            systems[-1] |= {"paper_f1": self.paper[name]} if name in self.paper else {}
        comparisons = []
        for question, before, after in _CLAIMS:
            if before in pooled and after in pooled:
                published = {before, after} <= self.paper.keys()
                gain = self.paper[after] - self.paper[before] if published else None
                result = paired_concept_test(pooled[before], pooled[after], "f1")
                figures = [added(pooled[name]).rates()["f1"] or 0.0 for name in (before, after)]
                comparisons.append(claim_row(Claim(question, before, after, gain, "f1"), result, figures))
        tables = {"systems": systems, "comparisons": comparisons, **other_tables}
        seed = self.settings.window.training.seed
        write_results(self.experiment, self.settings, seed, f"{self.note} {_METHOD}", tables)


def _decoded(name: str, run: int, split: str) -> str:
    return f"decoded/{name}/{split}-{run + 1}.jsonl"


def _summary(runs: Sequence[Sequence[ConceptCounts]]) -> dict[str, Any]:
    rates = [added(counts).rates() for counts in runs]
    summary: dict[str, Any] = {"runs": rates}
    for key in rates[0]:
        values = [value for run in rates if (value := run[key]) is not None]
        summary[key] = fmean(values) if values else None
        summary[f"{key}_std"] = stdev(values) if len(values) > 1 else None
    return summary
