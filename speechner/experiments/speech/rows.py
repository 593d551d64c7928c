"""The names of a speech recipe's systems."""

from dataclasses import dataclass

from speechner.experiments.speech.settings import Phase, SpeechSettings

CHAINS: tuple[Phase, ...] = ("direct", "curriculum")
MANUAL = "manual"
PRETRAINED_RECOGNISER, PRETRAINED_PIPELINE = "asr-pretrained", "pipeline-pretrained"


def pipeline_row(tagger: str, recogniser: str | None = None) -> str:
    return f"pipeline-{tagger}" + (f"@{recogniser}" if recogniser else "")


def decoded_file(row: str, test_set: str = "test") -> str:
    return f"decoded/{row}.jsonl" if test_set == "test" else f"decoded/{test_set}/{row}.jsonl"


@dataclass(frozen=True)
class Rows:
    settings: SpeechSettings

    @property
    def recogniser(self) -> str:
        """The one that a pipeline uses unless its name says otherwise."""
        return f"asr-{self.settings.lms[-1]}"

    @property
    def ctc(self) -> dict[str, tuple[Phase, str | None]]:
        """Each row of a CTC model, with its phase and its language model."""
        rows: dict[str, tuple[Phase, str | None]] = {
            "asr-greedy": ("asr", None),
            self.recogniser: ("asr", self.settings.lms[-1]),
        }
        for chain in CHAINS:
            rows |= {f"e2e-{chain}-{lm or 'greedy'}": (chain, lm) for lm in (None, *self.settings.lms)}
        if self.settings.pretrained:
            lm = self.settings.lms[-1]
            rows[PRETRAINED_RECOGNISER] = ("pretrained-asr", lm)
            rows[f"e2e-pretrained-{lm}"] = ("pretrained-curriculum", lm)
        return rows

    @property
    def pipelines(self) -> dict[str, tuple[str, str]]:
        """Each row of the recipe's own pipelines, with its recogniser's row and its tagger."""
        rows = {pipeline_row(tagger): (self.recogniser, tagger) for tagger in self.settings.taggers}
        if self.settings.pretrained:
            rows[PRETRAINED_PIPELINE] = (PRETRAINED_RECOGNISER, self.settings.taggers[-1])
        return rows

    @property
    def own(self) -> list[str]:
        """The systems that the recipe trains whole."""
        return [*self.ctc, *self.pipelines]

    @property
    def other_recognisers(self) -> dict[str, str]:
        """From the name after `@` to the row that holds its words."""
        return {
            name: source if source in self.ctc else f"asr@{name}"
            for name, source in self.settings.recognisers.items()
            if source
        }

    @property
    def systems(self) -> list[str]:
        others = (
            row
            for name, words in self.other_recognisers.items()
            for row in (words, *(pipeline_row(tagger, name) for tagger in self.settings.taggers))
        )
        return list(dict.fromkeys([*self.own, *others]))

    @property
    def on_manual_transcripts(self) -> list[str]:
        return [f"{tagger}@{MANUAL}" for tagger in self.settings.taggers]
