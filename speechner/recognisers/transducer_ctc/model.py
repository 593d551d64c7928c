"""Decoding with a word head: Parakeet's steps become CTC frames, and a search finds their tree."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from speechner.acoustic.word_head.head import WordHead
from speechner.acoustic.word_head.steps import Steps
from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import Transcript
from speechner.decoding.nbest import joined
from speechner.decoding.search import Search
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import Units
from speechner.errors import SpeechnerError, UsageError
from speechner.languages.detection import is_in_another_language
from speechner.languages.table import language_of
from speechner.recognisers.recognition import Recognition, Request
from speechner.recognisers.spelling.name_list import NameList
from speechner.recognisers.transducer_ctc.front_end import ParakeetFrontEnd
from speechner.settings import validated

log = logging.getLogger(__name__)

# Fewer words say too little of their language, and more add nothing.
_MIN_LANGUAGE_WORDS, _MAX_LANGUAGE_WORDS = 8, 2000
_UNTUNED = {
    "lm_weight": 0.2,
    "tag_bonus": 0.25,
    "nesting_weight": 0.25,
    "word_bonus": 0.0,
    "unknown_penalty": 0.5,
    "unknown_letter_penalty": 0.0,
    "width": 16,
}


@dataclass(frozen=True)
class TransducerModel:
    """It stands where an `AcousticModel` does. `clips` is the folder in which training kept what it heard."""

    head: WordHead
    device: str = "auto"
    clips: Path | None = None

    @property
    def units(self) -> Units:
        return self.head.units

    @cached_property
    def front_end(self) -> ParakeetFrontEnd:
        front_end = ParakeetFrontEnd(self.head.encoder.name, device=self.device)
        front_end.condense = self.head.condensed
        return front_end

    def save(self, folder: Path) -> None:
        self.head.save(folder)

    def search_settings(self, given: BeamSettings | None) -> BeamSettings:
        """What was not given takes this family's default. Raises `UsageError` for pyctcdecode."""
        settings = validated(BeamSettings, _UNTUNED, given.model_dump(exclude_unset=True) if given else {})
        if settings.search != "tree":
            raise UsageError("a model on Parakeet has only the tree search: leave out --search")
        return settings

    def best(self, steps: Steps, search: Search, count: int, language: str | None) -> list[Hypothesis]:
        """Up to `count` hypotheses for steps of any length, whose sounds are condensed."""
        parts = [search.best(self.head.posteriors(part, language), count) for part in steps.stretches()]
        return joined(parts, count)

    def recognise(
        self,
        requests: Iterable[Request],
        search: Search,
        nbest: int,
        names: Sequence[str],
        language: str | None,
    ) -> Iterator[Recognition | SpeechnerError]:
        """`language` is the model's. Parakeet itself scores the `names`, since it still has their frames."""
        self.front_end.names = NameList(names)
        self.front_end.language = language and language_of(language).code
        in_language = (replace(request, language=request.language or language) for request in requests)
        is_noticed = False
        for outcome in self.front_end.steps(in_language):
            if isinstance(outcome, SpeechnerError):
                yield outcome
                continue
            steps, heard = outcome
            if language and not is_noticed and (is_noticed := _is_foreign(heard.transcript, language)):
                log.warning(
                    "the model was trained for %s only, and this speech is not: expect errors", language
                )
            found = self.best(steps, search, nbest, heard.transcript.language)
            yield replace(heard, transcript=found[0].transcript, alternatives=found if nbest > 1 else ())


def _is_foreign(heard: Transcript, language: str) -> bool:
    # Spelled letters and numbers belong to no language.
    words = [word for word in heard.tokens[:_MAX_LANGUAGE_WORDS] if sum(map(str.islower, word)) > 1]
    code = language_of(language).code
    return language_of(heard.language).code != code or (
        len(words) >= _MIN_LANGUAGE_WORDS and is_in_another_language(" ".join(words), code)
    )
