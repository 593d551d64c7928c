"""ATIS as the literature uses it: columns of word, word class and label."""

import re
from dataclasses import replace
from pathlib import Path

from speechner.corpora.columns import read_columns
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError

_SUFFIXES = (".tsv", ".txt", ".conll", ".crf", "")


def _as_typed(word: str) -> str:
    """Taggers read any digit as 0. The marks of `'d` and `<UNK>` would be cut off as words."""
    return word.replace("DIGIT", "0").strip("'<>") or word


def read_atis(folder: Path, split: str) -> list[Utterance]:
    files = [
        path
        for path in sorted(folder.rglob("[!.]*"))
        if path.is_file()
        and path.suffix.lower() in _SUFFIXES
        and split in re.split(r"[\W_]+", path.name.lower())
    ]
    if len(files) != 1:
        raise SpeechnerError(
            f"{folder} should hold one column file such as atis.{split}.tsv; it has {len(files)}"
        )
    return [
        Utterance(f"{split}-{line.id}", replace(line.transcript, language="en"))
        for line in read_columns(files[0], _as_typed)
    ]
