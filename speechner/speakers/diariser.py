"""Diarisation: telling the speakers of a recording apart by their voices."""

import math
import os
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from speechner.annotation.transcript import Transcript
from speechner.annotation.turns import turns_of
from speechner.audio.reading import Recording
from speechner.errors import UsageError
from speechner.speakers.clustering import Clustering
from speechner.speakers.encoders import SpeakerEncoder, open_encoder
from speechner.speakers.excerpts import Excerpts
from speechner.speakers.given_turns import with_turns
from speechner.speakers.measuring import PAUSE_SECONDS, measure
from speechner.speakers.words import SpokenWord, inside_entities, spoken_words, with_speakers

MAX_SPEAKERS = 100

_PASSAGE_WORDS = 400
# A passage ends at the likeliest change of speaker among this many words on each side of its even share.
_PASSAGE_SLACK = 30
# What a change of speaker costs, in the units of `assign`.
_CHANGE_IN_PHRASE = 0.3
_CHANGE_AT_PAUSE = 0.18
_CHANGE_AFTER_SENTENCE = 0.1
_CHANGE_IN_ENTITY = 0.6


class Diariser:
    """An annotator that gives each word a speaker: `speaker1`, `speaker2`... in order of first speech.

    Args:
        count: The number of speakers in each recording. By default it is found.
        model: The speaker encoder, as for `open_encoder`.

    Raises:
        UsageError: The count is not from 1 to 100, or there is no such model.
    """

    def __init__(
        self, count: int | None = None, model: str | os.PathLike[str] | SpeakerEncoder | None = None
    ) -> None:
        if count is not None and not 1 <= count <= MAX_SPEAKERS:
            raise UsageError(f"the number of speakers must be from 1 to {MAX_SPEAKERS}, not {count}")
        self.count = count
        self.encoder = open_encoder(model)

    def prepare(self) -> Path:
        """Fetch the encoder now, and give the folder that holds it. Raises `SpeechnerError` if that fails."""
        return self.encoder.prepare()

    def annotate(
        self, transcripts: Sequence[Transcript], recordings: Sequence[Recording | None]
    ) -> list[Transcript]:
        """Add speakers to timed words, and cut any entity that spans a change of speaker.

        Args:
            transcripts: Their words are timed from the start of the file.
            recordings: One for each transcript, or None to leave it as it is. Neighbours that share one
                recording are an n-best list, and all follow the turns of the first.

        Returns:
            The transcripts, in order.

        Raises:
            SpeechnerError: A recording cannot be read, or the encoder cannot be fetched.
        """
        results: list[Transcript] = []
        for recording, pairs in groupby(zip(transcripts, recordings, strict=True), key=lambda pair: pair[1]):
            best, *others = (transcript for transcript, _ in pairs)
            if recording is not None:
                best = self._diarised(best, recording)
                others = [with_turns(other, turns_of(best)) for other in others]
            results += [best, *others]
        return results

    def _diarised(self, transcript: Transcript, recording: Recording) -> Transcript:
        words = sorted(spoken_words(transcript), key=lambda word: word.start)
        if self.count == 1 or len(words) < 2:
            return with_speakers(transcript, words, ["speaker1"] * len(words))
        costs = _change_costs(words, inside_entities(transcript))
        audio, clustering = Excerpts(recording), Clustering(self.encoder.spread, self.count)
        for first, stop in _passages(costs):
            measures = measure(words[first:stop], audio, self.encoder)
            clustering.add(measures, costs[first:stop], last=stop == len(words))
        labels = clustering.labels
        names = {label: f"speaker{rank}" for rank, label in enumerate(dict.fromkeys(labels), 1)}
        return with_speakers(transcript, words, [names[label] for label in labels])


def _change_costs(words: Sequence[SpokenWord], in_entities: set[int]) -> np.ndarray:
    costs = [0.0]
    for before, word in pairwise(words):
        unbroken = _CHANGE_IN_ENTITY if word.first in in_entities else _CHANGE_IN_PHRASE
        cost = np.interp(word.start - before.end, [0, PAUSE_SECONDS], [unbroken, _CHANGE_AT_PAUSE])
        costs.append(_CHANGE_AFTER_SENTENCE if before.ends_sentence else float(cost))
    return np.array(costs)


def _passages(costs: np.ndarray) -> list[tuple[int, int]]:
    even = np.linspace(0, len(costs), math.ceil(len(costs) / _PASSAGE_WORDS) + 1).astype(int)[1:-1]
    cuts = [
        first + int(costs[first : first + 2 * _PASSAGE_SLACK].argmin()) for first in even - _PASSAGE_SLACK
    ]
    return list(pairwise([0, *cuts, len(costs)]))
