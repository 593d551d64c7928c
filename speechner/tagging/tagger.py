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
        """The same words with predicted trees. Any tree that they came with is ignored."""

    def save(self, folder: Path) -> None: ...


def languages_of(transcripts: Iterable[Transcript]) -> list[str]:
    return sorted({transcript.language for transcript in transcripts if transcript.language})
