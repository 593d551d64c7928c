"""The 3-pass cascade: one sequence labeller per level, each fed the levels predicted above it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from speechner.annotation.levels import LEVELS, from_levels, to_levels
from speechner.annotation.spoken import spoken_form
from speechner.annotation.tokens import plain
from speechner.annotation.transcript import Transcript
from speechner.storage.model_folder import reading_model, writing_model
from speechner.tagging.labeller import Labelled, Labeller, LabellerTrainer, Labelling, Sentence
from speechner.tagging.spoken_view import tag_as_spoken
from speechner.tagging.tagger import languages_of

log = logging.getLogger(__name__)

KIND = "cascade"


def _first_pass(transcripts: Sequence[Transcript]) -> list[Sentence]:
    return [Sentence([plain(token) for token in transcript.tokens]) for transcript in transcripts]


def _next_pass(sentences: Sequence[Sentence], labellings: Sequence[Labelling]) -> list[Sentence]:
    return [
        Sentence(sentence.words, (*sentence.above, labelling.tags))
        for sentence, labelling in zip(sentences, labellings, strict=True)
    ]


def _labelled(sentences: Sequence[Sentence], transcripts: Sequence[Transcript], level: int) -> Labelled:
    return [(sentence, to_levels(item)[level]) for sentence, item in zip(sentences, transcripts, strict=True)]


@dataclass(frozen=True)
class CascadeTagger:
    """With `spoken`, the labellers learn and read spoken forms, as a CTC recogniser writes them."""

    labellers: Sequence[Labeller]
    languages: Sequence[str] = ()
    spoken: bool = False

    @classmethod
    def train(
        cls,
        train: Sequence[Transcript],
        dev: Sequence[Transcript],
        trainer: LabellerTrainer,
        *,
        spoken: bool = False,
    ) -> CascadeTagger:
        if partial := sum(bool(transcript.unannotated) for transcript in train):
            log.warning(
                "%d lines with unannotated families are left out: this tagger needs whole trees", partial
            )
        splits = []
        for split in (train, dev):
            whole = (
                spoken_form(item, item.language) if spoken else item for item in split if not item.unannotated
            )
            splits.append([item for item in whole if item.words])
        inputs = [_first_pass(split) for split in splits]
        labellers = []
        for level in range(LEVELS):
            labeller = trainer(*(_labelled(*pair, level) for pair in zip(inputs, splits, strict=True)))
            inputs = [_next_pass(sentences, labeller.label(sentences)) for sentences in inputs]
            labellers.append(labeller)
        return cls(labellers, languages_of(train), spoken)

    def tag(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        if self.spoken:
            return tag_as_spoken(transcripts, self._tag, next(iter(self.languages), None))
        return self._tag(transcripts)

    def _tag(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        sentences = _first_pass(transcripts)
        passes = []
        for labeller in self.labellers:
            passes.append(labeller.label(sentences))
            sentences = _next_pass(sentences, passes[-1])
        return [
            from_levels(
                transcript, [level.tags for level in levels], [level.probabilities for level in levels]
            )
            for transcript, *levels in zip(transcripts, *passes, strict=True)
        ]

    def save(self, folder: Path) -> None:
        with writing_model(folder, KIND, languages=list(self.languages), spoken=self.spoken) as staging:
            for level, labeller in enumerate(self.labellers, 1):
                labeller.save(staging / f"level{level}")

    @classmethod
    def load(cls, folder: Path, load_labeller: Callable[[Path], Labeller]) -> CascadeTagger:
        with reading_model(folder) as description:
            labellers = [load_labeller(folder / f"level{level}") for level in range(1, LEVELS + 1)]
            return cls(labellers, description["languages"], description["spoken"])
