"""What every tagger offers."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from speechner.annotation.transcript import Transcript


class Tagger(Protocol):
    @property
    def languages(self) -> Sequence[str]:
        """Those of its training set, when that named any."""

    def tag(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        """Each transcript with a predicted tree in place of its own.

        Everything else stays as it came: the words with their times and speakers, and the language. Only a
        possessive may be cut in two, where a name ends before its `'s`.
        """

    def save(self, folder: Path) -> None:
        """Write a model folder that `load_tagger` opens. Raises `SpeechnerError` if that fails."""


def languages_of(transcripts: Iterable[Transcript]) -> list[str]:
    return sorted({transcript.language for transcript in transcripts if transcript.language})
