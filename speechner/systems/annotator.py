"""Annotators: the steps of a system that follow its recogniser."""

from collections.abc import Sequence
from typing import Protocol

from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording


class Annotator(Protocol):
    """It may also have a `prepare` method, which fetches its weights and gives the folder that holds them."""

    def annotate(
        self, transcripts: Sequence[Transcript], recordings: Sequence[Recording | None]
    ) -> list[Transcript]:
        """Each transcript with something added, and nothing lost. Text has None for a recording."""
