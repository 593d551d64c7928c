"""The one table of model kinds: where a folder of each kind keeps its recogniser and its tagger."""

from pathlib import Path
from typing import NamedTuple

from speechner.errors import SpeechnerError
from speechner.recognisers.catalogue import BACKENDS
from speechner.recognisers.sources import CTC, PIPELINE, PIPELINE_RECOGNISER
from speechner.storage.model_folder import read_description
from speechner.tagging.kinds import TAGGER_KINDS

__all__ = ["CTC", "PIPELINE", "PIPELINE_PARTS", "Parts", "model_kinds", "parts_of"]


class Parts(NamedTuple):
    recogniser: Path | None = None
    tagger: Path | None = None


PIPELINE_PARTS = (Path(PIPELINE_RECOGNISER), Path("tagger"))


def model_kinds() -> dict[str, Parts]:
    """For each kind, its parts, relative to its folder. A registered recogniser brings its own kind."""
    return {
        PIPELINE: Parts(*PIPELINE_PARTS),
        **{backend.kind: Parts(recogniser=Path()) for backend in BACKENDS},
        **dict.fromkeys(TAGGER_KINDS, Parts(tagger=Path())),
    }


def parts_of(folder: Path) -> Parts:
    kind = read_description(folder)["kind"]
    if not (parts := model_kinds().get(str(kind))):
        raise SpeechnerError(f"{folder} holds a model of kind {kind!r}, which cannot decode or tag by itself")
    return Parts(*(part and folder / part for part in parts))
