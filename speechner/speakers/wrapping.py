"""What the recognisers that add speakers to another's words have in common."""

from collections.abc import Sequence
from pathlib import Path

from speechner.recognisers.recognition import Recogniser


class RecogniserWrapper(Recogniser):
    """It has no weights of its own."""

    def __init__(self, recogniser: Recogniser) -> None:
        self.recogniser = recogniser

    def prepare(self) -> Path | Sequence[Path]:
        return self.recogniser.prepare() if hasattr(self.recogniser, "prepare") else ()
