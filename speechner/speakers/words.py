"""Words as they are said, between which the speaker may change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import cut_at_speaker_changes

_OPENING_MARKS = frozenset("«“‘([¿¡")
_SENTENCE_ENDS = frozenset(".!?…")


class SpokenWord(NamedTuple):
    """The tokens from `first` to `stop` (excluded): a word with its elision and punctuation."""

    first: int
    stop: int
    start: float
    end: float
    ends_sentence: bool


def spoken_words(transcript: Transcript) -> list[SpokenWord]:
    """They cover every token, unless none has a time. A token without one goes with the word before it."""
    tokens = transcript.words
    found: list[SpokenWord] = []
    opening: int | None = 0
    attached = False
    for index, token in enumerate(tokens):
        attached = attached and token.glued
        if is_punctuation(token.text) or token.start is None or token.end is None:
            leads = not token.glued and index + 1 < len(tokens) and tokens[index + 1].glued
            if opening is None and (token.text in _OPENING_MARKS or (leads and token.text in "\"'-")):
                opening = index
            elif found and token.text[-1:] in _SENTENCE_ENDS:
                found[-1] = found[-1]._replace(ends_sentence=True)
            # Languages written without spaces glue every token, so a word also ends at a mark such as `。`.
            attached = attached and token.text.isascii()
        elif attached:
            found[-1] = found[-1]._replace(end=max(found[-1].end, token.end), ends_sentence=False)
            opening = None
        else:
            first = index if opening is None else opening
            if found:
                found[-1] = found[-1]._replace(stop=first)
            found.append(SpokenWord(first, len(tokens), token.start, max(token.start, token.end), False))
            opening, attached = None, True
    return found


def with_speakers(transcript: Transcript, words: Sequence[SpokenWord], speakers: Sequence[str]) -> Transcript:
    """With a speaker for each of its spoken words. An entity that spans a change is cut there."""
    tokens = list(transcript.words)
    for word, speaker in zip(words, speakers, strict=True):
        for index in range(word.first, word.stop):
            tokens[index] = replace(tokens[index], speaker=speaker)
    return cut_at_speaker_changes(replace(transcript, words=tuple(tokens)))


def inside_entities(transcript: Transcript) -> set[int]:
    """The tokens that continue an entity."""
    return {gap for entity in transcript.entities for gap in range(entity.first + 1, entity.stop)}
