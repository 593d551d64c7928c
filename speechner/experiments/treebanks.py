"""Finding the treebanks that a recipe learns parts of speech from."""

import logging
from collections.abc import Mapping
from pathlib import Path

from speechner.errors import SpeechnerError
from speechner.storage.archives import fetch_archive

log = logging.getLogger(__name__)

_CONLLU_PATTERNS = ("*.conllu", "sequoia-ud.*")
# Universal Dependencies keeps working copies of the same sentences there.
_LEFT_OUT_FOLDER = "not-to-release"


def located(treebanks: Mapping[str, str], corpus: Path | None) -> dict[str, Path | str]:
    """Each one's folder, or else its address. A folder of its name in or beside `corpus` wins over that."""
    places: dict[str, Path | str] = {}
    for name, source in treebanks.items():
        if "://" in source:
            nearby = (corpus / name, corpus.parent / name) if corpus else ()
            places[name] = next((path for path in nearby if path.is_dir()), source)
        elif source:
            places[name] = Path(source).resolve()
    return places


def conllu_files(places: Mapping[str, Path | str]) -> list[Path]:
    """The files of the treebanks, each fetched if need be. One that cannot be fetched gets a warning."""
    files: list[Path] = []
    for name, place in places.items():
        try:
            folder = place if isinstance(place, Path) else fetch_archive(name, place, f"treebanks.{name}")
        except SpeechnerError as error:
            log.warning("no part of speech is learned from %s: %s", name, error)
            continue
        matches = {path for pattern in _CONLLU_PATTERNS for path in folder.rglob(pattern)}
        found = sorted(path for path in matches if _LEFT_OUT_FOLDER not in path.relative_to(folder).parts)
        if not found:
            raise SpeechnerError(f"the treebank {folder} holds no .conllu file")
        files += found
    return files
