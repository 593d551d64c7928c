"""Named entities in speech, as trees with times."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from speechner.moved import MovedFinder

if TYPE_CHECKING:
    from speechner.api import score
    from speechner.corpora.formats import read_labelled
    from speechner.corpora.manifest import read_manifest, write_manifest
    from speechner.corpora.speakers import rename_speakers
    from speechner.errors import SpeechnerError
    from speechner.export.files import write_results
    from speechner.recognisers.catalogue import Backend, register_recogniser
    from speechner.systems.folders import load

__version__ = "0.1.0"
__all__ = [
    "Backend",
    "SpeechnerError",
    "load",
    "read_labelled",
    "read_manifest",
    "register_recogniser",
    "rename_speakers",
    "score",
    "write_manifest",
    "write_results",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "SpeechnerError": "errors",
    "Backend": "recognisers.catalogue",
    "register_recogniser": "recognisers.catalogue",
    "rename_speakers": "corpora.speakers",
    "load": "systems.folders",
    "read_manifest": "corpora.manifest",
    "read_labelled": "corpora.formats",
    "write_results": "export.files",
    "score": "api",
    "write_manifest": "corpora.manifest",
}

sys.meta_path.insert(0, MovedFinder())


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
