"""The ways in which one sentence may reach a tagger: typed, recognised, in lower case, or as spoken."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript
from speechner.languages.spoken import spoken_form

Style = Callable[[Transcript], Transcript]


def as_written(transcript: Transcript) -> Transcript:
    return transcript


def as_spoken(transcript: Transcript) -> Transcript:
    return spoken_form(transcript, transcript.language)


def lower_case(transcript: Transcript) -> Transcript:
    return replace(
        transcript, words=tuple(replace(word, text=word.text.lower()) for word in transcript.words)
    )


def _unpunctuated(transcript: Transcript) -> Transcript:
    return transcript.keeping_words([not is_punctuation(token) for token in transcript.tokens])


def _names_in_capitals(transcript: Transcript) -> Transcript:
    words = list(transcript.words)
    for entity, _ in transcript.nodes():
        if entity.label in ("name", "name.last"):
            words[entity.first : entity.stop] = (
                replace(word, text=word.text.upper()) for word in words[slice(*entity.span)]
            )
    return replace(transcript, words=tuple(words))


_SHARES: dict[Style, float] = {
    as_written: 0.52,
    as_spoken: 0.22,
    lower_case: 0.16,
    _unpunctuated: 0.08,
    _names_in_capitals: 0.02,
}


def draw_style(random: np.random.Generator) -> Style:
    return list(_SHARES)[random.choice(len(_SHARES), p=list(_SHARES.values()))]
