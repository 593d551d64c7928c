"""What a speech recogniser is asked, and what it gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError


@dataclass(frozen=True)
class Request:
    recording: Recording
    language: str | None = None

    @classmethod
    def of(cls, utterance: Utterance, channel: int | None = None, language: str | None = None) -> Request:
        """The audio of a manifest line, in the line's own language unless one is given."""
        if utterance.audio is None:
            raise SpeechnerError(f'the line {utterance.id!r} has no "audio_filepath"')
        recording = Recording(utterance.audio, utterance.offset, utterance.duration, channel)
        return cls(recording, language or utterance.language)


@dataclass(frozen=True)
class Recognition:
    """Words timed from the start of the file, the seconds read, and whether the file was truncated."""

    transcript: Transcript
    duration: float
    partial: bool = False
    # The n-best list, where one was asked for.
    alternatives: Sequence[Hypothesis] = ()


class Recogniser(Protocol):
    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        """One outcome per request, in order. A recording that cannot be read gives its error."""
