"""Which of Parakeet's passages should be heard again, and why."""

import math
from collections.abc import Sequence
from enum import Enum
from itertools import groupby

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Word, join_words
from speechner.languages.detection import foreign_words, is_in_another_language
from speechner.languages.table import DEFAULT_LANGUAGE
from speechner.recognisers.parakeet.passages import Passage
from speechner.recognisers.parakeet.weights import LANGUAGES

# Parakeet leaves hesitations out, and they are shorter than this.
_MISSED_SECONDS = 1.2
_MIN_SPEECH_SECONDS = 0.4
_MIN_CONFIDENCE = 0.7
# A lone word is never sure, since its probability is shared with its other spellings.
_MIN_LONE_WORD_CONFIDENCE = 0.4
_MIN_NAME_CONFIDENCE = 0.4
# In the telephone's band, Parakeet often gets a name wrong with confidence.
_MIN_NARROWBAND_NAME_CONFIDENCE = 0.8
# Less speech than this says too little of its language.
_MIN_LANGUAGE_SECONDS = 1.2
_MIN_LANGUAGE_CONFIDENCE = 0.75
_MIN_DEFAULT_LANGUAGE_CONFIDENCE = 0.55


class Doubt(Enum):
    # Any of its words may be wrong or missing.
    PASSAGE = "passage"
    NAME = "name"


def has_missed_speech(passage: Passage) -> bool:
    if not passage.words:
        return passage.speech_seconds >= _MIN_SPEECH_SECONDS
    return passage.missed_seconds >= _MISSED_SECONDS


def is_badly_heard(passage: Passage) -> bool:
    """Whether it has speech with no words, or unsure words. This needs no language."""
    is_lone_word = sum(not is_punctuation(word.text) for word in passage.words) == 1
    floor = _MIN_LONE_WORD_CONFIDENCE if is_lone_word else _MIN_CONFIDENCE
    return has_missed_speech(passage) or (bool(passage.words) and passage.confidence < floor)


def doubt_about(passage: Passage, language: str) -> Doubt | None:
    words = passage.words
    if (
        is_badly_heard(passage)
        or foreign_words([word.text for word in words], language)
        or (words and is_in_another_language(join_words(words), language))
    ):
        return Doubt.PASSAGE
    runs = groupby(enumerate(words), key=lambda item: is_name(words, item[0]))
    names = ([word for _, word in run] for named, run in runs if named)
    return Doubt.NAME if any(is_unsure_name(name, passage) for name in names) else None


def joint_confidence(words: Sequence[Word]) -> float:
    """The chance that all the words are right."""
    return math.prod(word.confidence or 0.0 for word in words if not is_punctuation(word.text))


def is_unsure_name(name: Sequence[Word], passage: Passage) -> bool:
    floor = _MIN_NARROWBAND_NAME_CONFIDENCE if passage.is_narrowband else _MIN_NAME_CONFIDENCE
    return joint_confidence(name) < floor


def is_language_unsure(passages: Sequence[Passage], language: str | None) -> bool:
    """Whether the speech may be in a language that Parakeet lacks. It then writes unsure words, or none."""
    speech = sum(passage.speech_seconds for passage in passages)
    if speech < _MIN_LANGUAGE_SECONDS:
        return speech >= _MIN_SPEECH_SECONDS and language not in LANGUAGES
    confidence = sum(passage.confidence * passage.speech_seconds for passage in passages) / speech
    floor = _MIN_DEFAULT_LANGUAGE_CONFIDENCE if language == DEFAULT_LANGUAGE else _MIN_LANGUAGE_CONFIDENCE
    return language not in LANGUAGES or confidence < floor


def is_name(words: Sequence[Word], index: int) -> bool:
    """Whether a word has a capital that the start of a sentence does not explain."""
    return words[index].text[0].isupper() and index > 0 and words[index - 1].text[-1] not in '.?!…«"'
