"""The three things that a model can be asked to learn from one tree."""

from typing import Literal

from speechner.annotation.quaero import types_only
from speechner.annotation.transcript import Transcript

Level = Literal["words", "types", "full"]


def at_level(transcript: Transcript, level: Level) -> Transcript:
    if level == "words":
        return transcript.with_entities(())
    return types_only(transcript) if level == "types" else transcript
