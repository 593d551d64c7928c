"""The rules that follow a tagger, as steps of a system."""

from collections.abc import Sequence
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.audio.reading import Recording
from speechner.storage.model_folder import read_description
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


def rules_after(folder: Path) -> list[Annotator]:
    """The steps after the tagger, or the end-to-end model, in a folder.

    Trees are mended if its description asks for `rules`, as those of the shipped models and of the taggers
    trained from the shipped one do. Any other model gives the trees that it learned.
    """
    mended = read_description(folder).get("rules") is True
    return [PersonalDetails(), Values()] if mended else [Values()]
