"""The ways in which one sentence may reach a tagger: typed, recognised, in lower case, or as spoken."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript
from speechner.languages.spoken import spoken_form
from speechner.tagging.transformer.possessives import is_possessive, split_possessives
from speechner.tagging.transformer.recognition_errors import as_recognised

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
    tokens = transcript.tokens
    return transcript.keeping_words([token in ("'", "’") or not is_punctuation(token) for token in tokens])


def _names_in_capitals(transcript: Transcript) -> Transcript:
    words = list(transcript.words)
    for entity, _ in transcript.nodes():
        if entity.label in ("name", "name.last"):
            words[entity.first : entity.stop] = (
                replace(word, text=word.text.upper()) for word in words[slice(*entity.span)]
            )
    return replace(transcript, words=tuple(words))


def _as_spoken_with_possessives(transcript: Transcript) -> Transcript:
    """The spoken form says `Hollis's` as one word, even where the name ends before the `'s`."""
    in_a_name = any(is_possessive(transcript.words[node.stop - 1].text) for node, _ in transcript.nodes())
    return split_possessives(as_spoken(transcript), outside=not in_a_name)


FIXED_STYLES = (as_written, _as_spoken_with_possessives, lower_case, _unpunctuated)


def draw_style(random: np.random.Generator) -> Style:
    shares: dict[Style, float] = {
        as_written: 0.38,
        partial(as_recognised, random=random): 0.24,
        _as_spoken_with_possessives: 0.19,
        lower_case: 0.12,
        _unpunctuated: 0.05,
        _names_in_capitals: 0.02,
    }
    return list(shares)[random.choice(len(shares), p=list(shares.values()))]
