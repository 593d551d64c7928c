"""The settings of the recipes on broadcast shows."""

import codecs
from pathlib import Path

from pydantic import Field, field_validator

from speechner.experiments.speech.settings import SpeechSettings


class EtapeSettings(SpeechSettings):
    # Other corpora to train on, by name. Sub-folders of --corpus named after the paper's need no entry.
    extra: dict[str, Path] = Field(default_factory=dict)
    # Shows to leave out, by the name of their files.
    skip: tuple[str, ...] = ()
    # The encoding of .ne and STM files. By default UTF-8, UTF-16 or Latin-1, whichever each file is.
    encoding: str | None = None
    # A show is refused when less of its .ne text than this is found in its timed transcript.
    min_matched_share: float = Field(default=0.8, ge=0, le=1)

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError as error:
            raise ValueError(str(error)) from error
