"""What a speech recogniser gives for a recording."""

from dataclasses import dataclass

from speechner.annotation.transcript import Transcript


@dataclass(frozen=True)
class Recognition:
    """Words timed from the start of the file, the seconds read, and whether the file was truncated."""

    transcript: Transcript
    duration: float
    partial: bool = False
