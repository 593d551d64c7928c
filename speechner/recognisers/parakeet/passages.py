"""Passages: the few seconds of speech that Parakeet hears at once, and the words that it finds in them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import fmean

import numpy as np

from speechner.acoustic.word_head.steps import Evidence
from speechner.annotation.tokens import is_punctuation, retokenise
from speechner.annotation.transcript import Word
from speechner.audio.cutting import FRAME_SECONDS, Phrase, grouped, phrases
from speechner.audio.levels import is_narrowband, levelled
from speechner.audio.reading import SAMPLE_RATE, AudioReader
from speechner.recognisers.parakeet.network import Transducer
from speechner.recognisers.parakeet.search import Emission

# On longer stretches of spontaneous French, Parakeet slides into English or skips sentences.
MAX_SECONDS = 12.0
# It was trained on utterances with quiet at both ends. Without that it slides too, and drops a first word.
_PADDING_SECONDS = 0.3
_NOISE_FLOOR = 3e-4
# A piece is emitted a little off the speech that it stands for.
_SLACK_SECONDS = 0.1


@dataclass(frozen=True)
class Passage:
    """`start` and `end` are those of its speech. `missed_seconds` is its longest speech with no word.

    `is_narrowband` says that it has only the frequencies of a telephone. `evidence` is kept only when
    Parakeet is the front end of an end-to-end model.
    """

    start: float
    end: float
    words: tuple[Word, ...]
    speech_seconds: float
    missed_seconds: float
    is_narrowband: bool = False
    evidence: tuple[Evidence, ...] = ()

    @property
    def confidence(self) -> float:
        return mean_confidence(self.words)


def mean_confidence(words: Sequence[Word]) -> float:
    return fmean([word.confidence or 0.0 for word in words if not is_punctuation(word.text)] or [0.0])


def cut(reader: AudioReader) -> Iterator[list[Phrase]]:
    """The phrases of each passage. Short ones are joined across their pauses, since context helps."""
    return grouped(phrases(reader, MAX_SECONDS), MAX_SECONDS)


def samples_of(group: Sequence[Phrase]) -> np.ndarray:
    speech = levelled(np.concatenate([phrase.samples for phrase in group]))
    padded = np.pad(speech, round(_PADDING_SECONDS * SAMPLE_RATE))
    return padded + _NOISE_FLOOR * np.random.default_rng(0).standard_normal(len(padded), np.float32)


def passage_of(group: Sequence[Phrase], emissions: Sequence[Emission], network: Transducer) -> Passage:
    words = _in_recording(retokenise(list(_pieces(emissions, network))), group)
    voiced = np.concatenate([each.start + np.flatnonzero(each.voiced) * FRAME_SECONDS for each in group])
    edges = [-np.inf, *(time or 0.0 for word in words for time in (word.start, word.end)), np.inf]
    missed = np.searchsorted(voiced, np.array(edges[1::2]) - _SLACK_SECONDS) - np.searchsorted(
        voiced, np.array(edges[::2]) + _SLACK_SECONDS
    )
    return Passage(
        group[0].speech_start,
        group[-1].speech_end,
        tuple(words),
        len(voiced) * FRAME_SECONDS,
        max(0, int(missed.max())) * FRAME_SECONDS,
        all(is_narrowband(phrase.samples) for phrase in group),
    )


def _pieces(emissions: Sequence[Emission], network: Transducer) -> Iterator[Word]:
    """Each piece as a word, timed from the start of the joined phrases. Those of one frame share it."""
    spaced = True
    for frame, alike in groupby(emissions, key=lambda emission: emission.frame):
        together = list(alike)
        bounds = np.linspace(frame, frame + max(1, together[-1].frames), len(together) + 1)
        times = (bounds * network.frame_seconds - _PADDING_SECONDS).round(6).tolist()
        for emission, (start, end) in zip(together, pairwise(times), strict=True):
            text = network.vocabulary.texts[emission.piece]
            spaced = spaced or text.startswith(" ")
            if text.strip():
                yield Word(text.strip(), start, end, emission.probability, glued=not spaced)
                spaced = False


def _in_recording(words: Sequence[Word], group: Sequence[Phrase]) -> list[Word]:
    """A word stays on one side of a silence that was taken out. Punctuation takes no time."""
    # Each run of phrases with no such silence: where it starts in the joined samples, and in the recording.
    firsts, runs, position = [], [], 0.0
    for index, phrase in enumerate(group):
        if not index or phrase.start - group[index - 1].end > FRAME_SECONDS / 2:
            firsts.append(position)
            runs.append([phrase.start, phrase.end])
        runs[-1][1] = phrase.end
        position += phrase.duration
    placed: list[Word] = []
    for word in words:
        times = (word.start or 0.0, word.end or 0.0)
        run = max(0, bisect_right(firsts, sum(times) / 2) - 1)
        first, last = runs[run]
        start, end = (min(max(first + time - firsts[run], first), last) for time in times)
        if placed and is_punctuation(word.text):
            start = end = placed[-1].end or 0.0
        placed.append(replace(word, start=start, end=end))
    return placed
