"""The CTC view of a tree: text units, one symbol per opening tag, and one closing symbol for all."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from speechner.annotation.events import Close, Event, Open, from_events, to_events
from speechner.annotation.transcript import Transcript, Word
from speechner.errors import SpeechnerError
from speechner.storage.atomic import write_json
from speechner.storage.text import read_json

BLANK = 0
# The text of a unit that is written and not said, such as a comma. A language model does not read it.
UNSPOKEN = "\0"
_SENTENCEPIECE_SPACE = "▁"


class Emission(NamedTuple):
    """A unit, with when it was emitted and how surely, if that is known."""

    unit: int
    start: float | None = None
    end: float | None = None
    probability: float | None = None


@dataclass(frozen=True)
class Units:
    """Numbered in this order: the blank, `pieces`, an opening tag per label, the close.

    A piece that starts with a space starts a word. A tag ends a word, so no space is spent around it.
    """

    pieces: tuple[str, ...]
    labels: tuple[str, ...] = ()
    subword_model: bytes | None = None

    @classmethod
    def characters(cls, transcripts: Sequence[Transcript]) -> Units:
        alphabet = {char for transcript in transcripts for token in transcript.tokens for char in token}
        return cls((" ", *sorted(alphabet))).with_labels_of(transcripts)

    @classmethod
    def subwords(cls, transcripts: Sequence[Transcript], size: int) -> Units:
        """SentencePiece pieces: `size` of them, or fewer if the text is small."""
        import sentencepiece

        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(" ".join(transcript.tokens) for transcript in transcripts),
                model_writer=model,
                model_type="bpe",
                vocab_size=size + 1,
                hard_vocab_limit=False,
                character_coverage=1.0,
                normalization_rule_name="identity",
                bos_id=-1,
                eos_id=-1,
                num_threads=1,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise SpeechnerError(f"cannot make {size} subword units from this text: {error}") from error
        processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        # Piece 0 is SentencePiece's unknown, whose number the blank takes.
        pieces = (processor.id_to_piece(index) for index in range(1, processor.get_piece_size()))
        spelled = tuple(piece.replace(_SENTENCEPIECE_SPACE, " ") for piece in pieces)
        return cls(spelled, subword_model=model.getvalue()).with_labels_of(transcripts)

    def with_labels_of(self, transcripts: Iterable[Transcript]) -> Units:
        labels = {entity.label for transcript in transcripts for entity, _ in transcript.nodes()}
        return replace(self, labels=tuple(sorted(labels)))

    def __len__(self) -> int:
        return 1 + len(self.pieces) + len(self.labels) + bool(self.labels)

    @cached_property
    def meanings(self) -> tuple[str | Open | Close, ...]:
        """What each unit stands for. The blank is the empty text."""
        return ("", *self.pieces, *map(Open, self.labels), *([Close()] if self.labels else []))

    @cached_property
    def _numbers(self) -> dict[str | Open | Close, int]:
        return {meaning: unit for unit, meaning in enumerate(self.meanings)}

    @cached_property
    def _processor(self) -> Any:
        import sentencepiece

        return sentencepiece.SentencePieceProcessor(model_proto=self.subword_model)

    def unknown_in(self, transcript: Transcript) -> Counter[str]:
        """The characters, and the labels as `<label>`, that have no unit."""
        characters = (char for token in transcript.tokens for char in token if char not in self._numbers)
        labels = (
            f"<{node.label}>" for node, _ in transcript.nodes() if Open(node.label) not in self._numbers
        )
        return Counter([*characters, *labels])

    def encode(self, transcript: Transcript) -> list[int]:
        if unknown := self.unknown_in(transcript):
            raise SpeechnerError(f"the model has no unit for {', '.join(unknown)}")
        encoded: list[int] = []
        after_word = False
        for event in to_events(transcript):
            if not isinstance(event, Word):
                encoded.append(self._numbers[Open(event.label) if isinstance(event, Open) else Close()])
            elif self.subword_model:
                encoded += self._processor.encode(event.text)
            else:
                encoded += (self._numbers[char] for char in " " * after_word + event.text)
            after_word = isinstance(event, Word)
        return encoded

    def decode(self, emissions: Iterable[Emission | int | None]) -> Transcript:
        """The tree that the units spell, repaired where it is ill formed. None ends a word."""
        return from_events(
            self._events(
                item if item is None or isinstance(item, Emission) else Emission(item) for item in emissions
            )
        )

    def _events(self, emissions: Iterable[Emission | None]) -> Iterator[Event]:
        letters: list[Emission] = []
        elided = False
        for emission in [*emissions, None]:
            meaning = " " if emission is None else self.meanings[emission.unit]
            if letters and not (isinstance(meaning, str) and not meaning.startswith(" ")):
                word = self._word(letters, glued=elided)
                yield word
                letters, elided = [], word.text.endswith("'")
            if emission is None:
                continue
            if isinstance(meaning, Open):
                yield Open(meaning.label, emission.probability)
            elif isinstance(meaning, Close):
                yield meaning
            elif meaning.strip():
                letters.append(emission)

    def _word(self, letters: Sequence[Emission], glued: bool) -> Word:
        text = "".join(self.pieces[letter.unit - 1] for letter in letters).strip()
        known = [letter.probability for letter in letters if letter.probability is not None]
        return Word(text, letters[0].start, letters[-1].end, fmean(known) if known else None, glued)

    def save(self, folder: Path) -> None:
        listing = {"pieces": self.pieces, "labels": self.labels, "subwords": self.subword_model is not None}
        write_json(folder / "units.json", listing)
        if self.subword_model:
            (folder / "subwords.model").write_bytes(self.subword_model)

    @classmethod
    def load(cls, folder: Path) -> Units:
        listing = read_json(folder / "units.json")
        model = (folder / "subwords.model").read_bytes() if listing["subwords"] else None
        return cls(tuple(listing["pieces"]), tuple(listing["labels"]), model)

    def __getstate__(self) -> dict[str, Any]:
        return {"pieces": self.pieces, "labels": self.labels, "subword_model": self.subword_model}


def frames_needed(encoded: Sequence[int]) -> int:
    """CTC puts a blank between two equal units, such as two closes in a row."""
    return len(encoded) + sum(unit == following for unit, following in pairwise(encoded))
