"""A tagger made of sequence labellers. Its scheme says which tags each learns, and how they make a tree."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

from speechner.annotation.tokens import plain
from speechner.annotation.transcript import Transcript
from speechner.languages.spoken import spoken_form
from speechner.storage.model_folder import reading_model, writing_model
from speechner.tagging.labellers.labeller import (
    LABELLED_AT_ONCE,
    Labeller,
    LabellerTrainer,
    Labelling,
    Sentence,
)
from speechner.tagging.labellers.word_classes import WordClasses
from speechner.tagging.schemes.spoken_view import tag_as_spoken
from speechner.tagging.tagger import languages_of

log = logging.getLogger(__name__)

_PARTS_OF_SPEECH = "parts-of-speech"


class Scheme(Protocol):
    """A dataclass, saved by its fields. With `chained`, each pass is fed the tags of those before it."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: ClassVar[str]
    chained: ClassVar[bool]

    @property
    def passes(self) -> int: ...

    def tags(self, transcript: Transcript, rank: int) -> Sequence[str]: ...

    def tree(self, transcript: Transcript, labellings: Sequence[Labelling]) -> Transcript: ...


def _sentences(
    transcripts: Sequence[Transcript], parts_of_speech: Labeller | None, word_classes: WordClasses | None
) -> list[Sentence]:
    written = [Sentence(tuple(map(plain, transcript.tokens))) for transcript in transcripts]
    sentences = [Sentence(word_classes.observed(item)) for item in transcripts] if word_classes else written
    return _with_tags(sentences, parts_of_speech.label(written)) if parts_of_speech else sentences


def _with_tags(sentences: Sequence[Sentence], labellings: Sequence[Labelling]) -> list[Sentence]:
    return [
        Sentence(sentence.words, (*sentence.above, tuple(labelling.tags)))
        for sentence, labelling in zip(sentences, labellings, strict=True)
    ]


@dataclass(frozen=True)
class SchemeTagger:
    """With `spoken`, the labellers learn and read spoken forms, as a CTC recogniser writes them."""

    scheme: Scheme
    labellers: Sequence[Labeller] = field(repr=False)
    languages: Sequence[str] = ()
    spoken: bool = False
    parts_of_speech: Labeller | None = None
    word_classes: WordClasses | None = None

    @classmethod
    def train(
        cls,
        train: Sequence[Transcript],
        dev: Sequence[Transcript],
        scheme_for: Callable[[Sequence[Transcript]], Scheme],
        trainer: LabellerTrainer,
        *,
        spoken: bool = False,
        parts_of_speech: Labeller | None = None,
        word_classes: WordClasses | None = None,
    ) -> SchemeTagger:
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
        scheme = scheme_for(splits[0])
        if not word_classes and (seen := WordClasses.seen_in(splits[0])).members:
            word_classes = seen
        inputs = [_sentences(split, parts_of_speech, word_classes) for split in splits]
        labellers: list[Labeller] = []
        for rank in range(scheme.passes):
            if rank and scheme.chained:
                inputs = [_with_tags(sentences, labellers[-1].label(sentences)) for sentences in inputs]
            labelled = (
                [(sentence, scheme.tags(item, rank)) for sentence, item in zip(*pair, strict=True)]
                for pair in zip(inputs, splits, strict=True)
            )
            labellers.append(trainer(*labelled))
        return cls(scheme, labellers, languages_of(train), spoken, parts_of_speech, word_classes)

    def tag(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        language = next(iter(self.languages), None)
        found: list[Transcript] = []
        for first in range(0, len(transcripts), LABELLED_AT_ONCE):
            batch = transcripts[first : first + LABELLED_AT_ONCE]
            found += tag_as_spoken(batch, self._tag, language) if self.spoken else self._tag(batch)
        return found

    def _tag(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        sentences = _sentences(transcripts, self.parts_of_speech, self.word_classes)
        passes = []
        for labeller in self.labellers:
            passes.append(labeller.label(sentences))
            sentences = _with_tags(sentences, passes[-1]) if self.scheme.chained else sentences
        return [self.scheme.tree(item, own) for item, *own in zip(transcripts, *passes, strict=True)]

    def save(self, folder: Path) -> None:
        with writing_model(
            folder,
            self.scheme.kind,
            scheme=asdict(self.scheme),
            languages=list(self.languages),
            spoken=self.spoken,
            parts_of_speech=bool(self.parts_of_speech),
            word_classes=self.word_classes and self.word_classes.members,
        ) as staging:
            for rank, labeller in enumerate(self.labellers, 1):
                labeller.save(staging / f"pass{rank}")
            if self.parts_of_speech:
                self.parts_of_speech.save(staging / _PARTS_OF_SPEECH)

    @classmethod
    def load(
        cls, folder: Path, scheme_class: Callable[..., Scheme], load_labeller: Callable[[Path], Labeller]
    ) -> SchemeTagger:
        with reading_model(folder) as description:
            scheme = scheme_class(**description["scheme"])
            return cls(
                scheme,
                [load_labeller(folder / f"pass{rank + 1}") for rank in range(scheme.passes)],
                description["languages"],
                description["spoken"],
                load_labeller(folder / _PARTS_OF_SPEECH) if description["parts_of_speech"] else None,
                WordClasses(description["word_classes"]) if description.get("word_classes") else None,
            )
