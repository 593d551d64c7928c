"""Labelled files of any format, as `train` and `score` take them."""

from pathlib import Path

from speechner.corpora.columns import read_columns
from speechner.corpora.manifest import MANIFEST_SUFFIXES, Utterance, read_manifest
from speechner.storage.text import read_text


def read_labelled(path: Path) -> list[Utterance]:
    is_manifest = path.suffix.lower() in MANIFEST_SUFFIXES or read_text(path).lstrip()[:1] in ("{", "")
    return read_manifest(path) if is_manifest else read_columns(path)
