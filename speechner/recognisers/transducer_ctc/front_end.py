"""Parakeet as a front end. It hears as the recogniser does, and keeps the evidence for each word."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from speechner.acoustic.word_head.steps import Steps
from speechner.audio.cutting import Phrase
from speechner.errors import SpeechnerError
from speechner.recognisers.parakeet.evidence import evidence_of
from speechner.recognisers.parakeet.passages import Passage
from speechner.recognisers.parakeet.recogniser import ParakeetRecogniser
from speechner.recognisers.parakeet.search import Emission
from speechner.recognisers.recognition import Recognition, Request
from speechner.storage.text import read_json


class ParakeetFrontEnd(ParakeetRecogniser):
    """`condense` shrinks each word's sound as it is heard. Without `retries`, a passage is heard once."""

    condense: Callable[[np.ndarray], np.ndarray] | None = None
    retries = True

    @property
    def sound_width(self) -> int:
        return read_json(self.prepare() / "config.json")["decoder_hidden_size"]

    def steps(self, requests: Iterable[Request]) -> Iterator[tuple[Steps, Recognition] | SpeechnerError]:
        """For each request, the steps of the words that the recogniser would give, and what it would give."""
        for draft in self.drafts(requests):
            if isinstance(draft, SpeechnerError):
                yield draft
                continue
            heard = draft.finished(self.name)
            evidence = [item for passage in draft.passages for item in passage.evidence]
            yield Steps.heard(heard.transcript.words, evidence, draft.request.recording.offset), heard

    def _heard(self, groups: Sequence[Sequence[Phrase]]) -> list[Passage]:
        return super()._heard(groups) if self.retries else self._passages(groups)

    def _passage(self, group: Sequence[Phrase], emissions: Sequence[Emission], frames: np.ndarray) -> Passage:
        passage, texts = super()._passage(group, emissions, frames), self._network.vocabulary.texts
        return replace(passage, evidence=evidence_of(passage.words, emissions, frames, texts, self.condense))
