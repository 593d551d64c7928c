"""The rules that follow a tagger, as steps of a system."""

from collections.abc import Sequence
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording
from speechner.languages.table import LANGUAGES
from speechner.systems.annotator import Annotator
from speechner.values.entities import with_values
from speechner.values.personal_details import with_personal_details


class PersonalDetails:
    """Adds identifiers, and mends telephone numbers, e-mail addresses, handles and spelled names."""

    def annotate(
        self, transcripts: Sequence[Transcript], recordings: Sequence[Recording | None]
    ) -> list[Transcript]:
        return [with_personal_details(transcript) for transcript in transcripts]


class Values:
    """Gives entities their values, by their labels. It never changes a tree."""

    def annotate(
        self, transcripts: Sequence[Transcript], recordings: Sequence[Recording | None]
    ) -> list[Transcript]:
        return [with_values(transcript) for transcript in transcripts]


def rules_after(model: Path) -> list[Annotator]:
    """Only a shipped tagger's trees are mended: a user's model gives the trees that it learned."""
    shipped = any(model.resolve() == language.tagger.resolve() for language in LANGUAGES)
    return [PersonalDetails(), Values()] if shipped else [Values()]
