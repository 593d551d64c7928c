"""Model folders: a `model.json` that says what the folder holds, beside files that run no code."""

import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from speechner.errors import SpeechnerError
from speechner.storage.atomic import atomic_folder, write_json
from speechner.storage.text import read_json

FORMAT_VERSION = 1
DESCRIPTION = "model.json"


def check_replaceable(folder: Path) -> None:
    """Refuse to save over anything but an earlier model, since saving replaces the whole folder."""
    if (
        folder.exists()
        and not (folder / DESCRIPTION).is_file()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise SpeechnerError(f"{folder} exists and is not a model folder; choose another output")


@contextmanager
def writing_model(folder: Path, kind: str, **description: Any) -> Iterator[Path]:
    """Yield the folder to fill. It appears, whole, when the block succeeds."""
    check_replaceable(folder)
    with atomic_folder(folder) as staging:
        yield staging
        write_json(staging / DESCRIPTION, {"format_version": FORMAT_VERSION, "kind": kind, **description})


def copy_model(source: Path, target: Path) -> None:
    check_replaceable(target)
    with atomic_folder(target) as staging:
        shutil.copytree(source, staging, dirs_exist_ok=True)


def parameter_count(folder: Path) -> int | None:
    """The numbers in the folder's safetensors files, if it has any. A frozen encoder is not there."""
    from safetensors import safe_open

    total = 0
    for path in folder.rglob("*.safetensors"):
        with safe_open(path, "numpy") as file:
            total += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    return total or None


def read_description(folder: Path) -> dict[str, Any]:
    if not (folder / DESCRIPTION).is_file():
        raise SpeechnerError(f"{folder} is not a model folder: it has no {DESCRIPTION}")
    description = read_json(folder / DESCRIPTION)
    if not isinstance(description, dict) or "kind" not in description:
        raise SpeechnerError(f"{folder / DESCRIPTION} does not describe a speechner model")
    version = description.get("format_version")
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise SpeechnerError(
            f"{folder} has format version {version}, and speechner reads up to {FORMAT_VERSION}: upgrade it"
        )
    return description


@contextmanager
def reading_model(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the description, and turn a missing or broken part met in the block into one message."""
    from safetensors import SafetensorError

    description = read_description(folder)
    try:
        yield description
    except (KeyError, TypeError, ValueError, OSError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise SpeechnerError(
            f"{folder} is damaged or incomplete ({type(error).__name__}: {cause})"
        ) from error
