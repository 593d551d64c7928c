"""The rows of a speech recipe's results: the name and the kind of each system."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from speechner.errors import UsageError
from speechner.experiments.speech.phases import PHASES, Phase
from speechner.experiments.speech.settings import SpeechSettings

CHAINS: tuple[Phase, ...] = ("direct", "curriculum")
MANUAL = "manual"
KALDI, KALDI_ROW = "kaldi", "asr@kaldi"
PRETRAINED_RECOGNISER, PRETRAINED_PIPELINE = "asr-pretrained", "pipeline-pretrained"


class RowKind(StrEnum):
    RECOGNISER = "recogniser"
    END_TO_END = "end-to-end"
    PIPELINE = "pipeline"
    # A tagger alone, on the manual transcripts.
    TAGGER = "tagger"

    @property
    def finds_entities(self) -> bool:
        return self is not RowKind.RECOGNISER

    @property
    def recognises_words(self) -> bool:
        return self is not RowKind.TAGGER


class CtcRow(NamedTuple):
    """The model of a training phase, with the preset of its language model, or None for a greedy search."""

    phase: Phase
    lm: str | None

    @property
    def kind(self) -> RowKind:
        return RowKind.RECOGNISER if PHASES[self.phase].level == "words" else RowKind.END_TO_END


class PipelineRow(NamedTuple):
    """The name of a recogniser's row, and that of the tagger that reads its words."""

    recogniser: str
    tagger: str


def pipeline_row(tagger: str, recogniser: str | None = None) -> str:
    return f"pipeline-{tagger}" + (f"@{recogniser}" if recogniser else "")


def decoded_file(row: str, test_set: str = "test") -> str:
    return f"decoded/{row}.jsonl" if test_set == "test" else f"decoded/{test_set}/{row}.jsonl"


@dataclass(frozen=True)
class Rows:
    """The rows that `settings` asks for, by name."""

    settings: SpeechSettings

    @property
    def recogniser(self) -> str:
        """The recogniser that a pipeline uses unless its name says otherwise."""
        return f"asr-{self.settings.lms[-1]}"

    @property
    def ctc(self) -> dict[str, CtcRow]:
        last_lm = self.settings.lms[-1]
        rows = {"asr-greedy": CtcRow("asr", None), self.recogniser: CtcRow("asr", last_lm)}
        for chain in CHAINS:
            rows |= {f"e2e-{chain}-{lm or 'greedy'}": CtcRow(chain, lm) for lm in (None, *self.settings.lms)}
        if self.settings.pretrained:
            rows[PRETRAINED_RECOGNISER] = CtcRow("pretrained-asr", last_lm)
            rows[f"e2e-pretrained-{last_lm}"] = CtcRow("pretrained-curriculum", last_lm)
        return rows

    @property
    def pipelines(self) -> dict[str, PipelineRow]:
        """The pipelines whose recogniser the recipe trains."""
        taggers = self.settings.taggers
        rows = {pipeline_row(tagger): PipelineRow(self.recogniser, tagger) for tagger in taggers}
        if self.settings.pretrained:
            rows[PRETRAINED_PIPELINE] = PipelineRow(PRETRAINED_RECOGNISER, taggers[-1])
        return rows

    @property
    def own(self) -> list[str]:
        """The systems that the recipe trains whole."""
        return [*self.ctc, *self.pipelines]

    @property
    def sources(self) -> dict[str, str]:
        """From the name after `@` to what recognises: the user's source, or the row of a trained model."""
        given = {name: source for name, source in self.settings.recognisers.items() if source}
        if self.settings.kaldi.train and KALDI in given:
            raise UsageError("kaldi.train takes the name kaldi: give recognisers.kaldi another name")
        return given | ({KALDI: KALDI_ROW} if self.settings.kaldi.train else {})

    @property
    def other_recognisers(self) -> dict[str, str]:
        """From the name after `@` to the row that holds its words."""
        return {
            name: source if source in self.ctc else f"asr@{name}" for name, source in self.sources.items()
        }

    @property
    def systems(self) -> list[str]:
        """Every row that decodes the test audio."""
        return [name for name, kind in self.kinds.items() if kind.recognises_words]

    @property
    def kinds(self) -> dict[str, RowKind]:
        """Every row, in the order of the results."""
        kinds = {name: row.kind for name, row in self.ctc.items()}
        kinds |= dict.fromkeys(self.pipelines, RowKind.PIPELINE)
        for recogniser, words_row in self.other_recognisers.items():
            kinds.setdefault(words_row, RowKind.RECOGNISER)
            kinds |= {pipeline_row(tagger, recogniser): RowKind.PIPELINE for tagger in self.settings.taggers}
        return kinds | dict.fromkeys(self.on_manual_transcripts, RowKind.TAGGER)

    @property
    def on_manual_transcripts(self) -> list[str]:
        return [f"{tagger}@{MANUAL}" for tagger in self.settings.taggers]
