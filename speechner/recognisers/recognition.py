"""What a speech recogniser is asked, and what it gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError


@dataclass(frozen=True)
class Request:
    """A recording, with its language if that is known, and the id of its manifest line if it has one."""

    recording: Recording
    language: str | None = None
    id: str = ""

    @classmethod
    def of(
        cls,
        utterance: Utterance,
        channel: int | None = None,
        language: str | None = None,
        track: int | None = None,
    ) -> Request:
        """The audio of a manifest line, in the line's own language unless one is given."""
        if utterance.audio is None:
            raise SpeechnerError(f'the line {utterance.id!r} has no "audio_filepath"')
        recording = Recording(utterance.audio, utterance.offset, utterance.duration, channel, track=track)
        return cls(recording, language or utterance.language, utterance.id)


@dataclass(frozen=True)
class Recognition:
    """Words timed from the start of the file, the seconds read, and whether the file was truncated.

    `alternatives` is the n-best list, where one was asked for. `recogniser` names the models that listened.
    """

    transcript: Transcript
    duration: float
    partial: bool = False
    alternatives: Sequence[Hypothesis] = ()
    recogniser: str | None = None


class ModelError(SpeechnerError):
    """The model cannot be fetched or run. The fault is not one recording's, so the others are not tried."""


class Recogniser(Protocol):
    """Only `recognise` is needed to decode. A subclass inherits the other two."""

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        """One outcome per request, in order. A recording that cannot be read gives its error."""

    def prepare(self) -> Path | Sequence[Path]:
        """Fetch and convert any pretrained weights now, and give the folder or folders that hold them."""
        return ()

    def save(self, folder: Path) -> None:
        """Write a model folder that `open_recogniser` opens."""
        raise SpeechnerError(f"a {type(self).__name__} cannot be saved as a model folder")
