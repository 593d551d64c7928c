"""Telling from a name or a folder which recogniser it stands for, without importing any."""

import re
from pathlib import Path

from speechner.storage.model_folder import writing_model
from speechner.storage.text import read_text

CTC = "ctc"
KALDI = "kaldi"
WHISPER = "whisper"
PARAKEET = "parakeet"
SECOND_OPINION = "second-opinion"
PIPELINE = "pipeline"
PIPELINE_RECOGNISER = "recogniser"


def ctm_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.[cC][tT][mM]"))


def is_ctm(source: str) -> bool:
    """A file, or a folder of CTM files. A bare word is taken as a model's name even if a file has it."""
    path = Path(source)
    if path.is_dir():
        return not (path / "config.json").is_file() and bool(ctm_files(path))
    return path.suffix.lower() == ".ctm" or (path.is_file() and (bool(path.suffix) or len(path.parts) > 1))


def is_parakeet(source: str) -> bool:
    config = Path(source) / "config.json"
    if source != PARAKEET and config.is_file():
        return '"parakeet' in read_text(config)
    return source == PARAKEET or bool(re.fullmatch(r"[\w.-]+/parakeet[\w.-]*", source, re.IGNORECASE))


def split_pair(source: str) -> tuple[str, str]:
    """The two models of `parakeet+large-v3-turbo`, or two empty names. A folder's name may hold a `+` too."""
    pairs = ((source[:at], source[at + 1 :]) for at, char in enumerate(source) if char == "+")
    return next((pair for pair in pairs if is_parakeet(pair[0])), ("", ""))


def portable(source: str) -> str:
    """A source that means the same from any working folder."""
    return str(Path(source).resolve()) if Path(source).is_dir() else source


def short_name(source: str) -> str:
    """What a result calls a model. A folder's path stays private, since results are shared."""
    return Path(source).resolve().name if Path(source).exists() else source


def save_reference(folder: Path, kind: str, source: str) -> None:
    """Write the model folder of a pretrained recogniser, which names its weights and does not copy them."""
    with writing_model(folder, kind, source=source):
        pass
