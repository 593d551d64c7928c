"""Model folders: a `model.json` that says what the folder holds, beside files that run no code."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from speechner.errors import SpeechnerError, UsageError
from speechner.storage.atomic import flush, real_path, staged, write_json
from speechner.storage.locations import PACKAGE
from speechner.storage.model_contents import (
    DESCRIPTION,
    description_in,
    finish_saving,
    listing_of,
    model_files,
    replace_model,
)
from speechner.storage.outputs import check_folder
from speechner.storage.text import read_json

FORMAT_VERSION = 1
END_TO_END = PACKAGE / "models" / "end-to-end"


def named_model(name: str | os.PathLike[str]) -> Path:
    """What `--model` means. `end-to-end` is the shipped one, unless a model here has that name."""
    path = Path(name)
    return END_TO_END if path == Path(END_TO_END.name) and not (path / DESCRIPTION).exists() else path


def check_replaceable(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a place where a model must not or cannot be saved.

    A model goes in a new or empty folder, or in one that holds an earlier model, whose other files stay.
    Raises SpeechnerError otherwise, and UsageError if the earlier model is, or is part of, one of `inputs`,
    which are files or model folders.
    """
    real = real_path(folder)
    finish_saving(real)
    if real.exists() and description_in(real) is None and (not real.is_dir() or any(real.glob("[!.]*"))):
        raise SpeechnerError(f"{folder} exists and is not a model folder; choose another output")
    check_folder(real, folder)
    earlier = model_files(real)
    for path in inputs:
        # A copy made of hard links is a model of its own: saving renames, and leaves the original as it is.
        if set(map(real_path, model_files(path) if path.is_dir() else [path])).intersection(earlier):
            raise UsageError(
                f"saving in {folder} would replace {path}, which is an input; choose another output"
            )


@contextmanager
def writing_model(folder: Path, kind: str, **description: Any) -> Iterator[Path]:
    """Yield the folder to fill. It replaces the model in `folder`, whole, when the block succeeds.

    Files that the earlier model did not write stay. One whose name the new model needs gets a backup name.
    """
    with _replacing(folder) as staging:
        yield staging
        heading = {"format_version": FORMAT_VERSION, "kind": kind}
        write_json(staging / DESCRIPTION, heading | description | {"files": listing_of(staging)})


def copy_model(source: Path, target: Path) -> None:
    """Save a copy of the folder `source` in `target`, as `writing_model` would."""
    finish_saving(source)
    with _replacing(target) as staging:
        shutil.copytree(source, staging, dirs_exist_ok=True)


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    check_replaceable(folder)
    real = real_path(folder)
    # An existing folder is never renamed: it may be a mount point, or someone's working directory.
    with staged(folder, real if real.is_dir() else None) as staging:
        staging.mkdir()
        yield staging
        if real.is_dir():
            replace_model(staging, real)
        else:
            flush(staging)
            staging.rename(real)


def parameter_count(folder: Path) -> int | None:
    """The numbers in the folder's safetensors files, if it has any. A frozen encoder is not there."""
    from safetensors import safe_open

    total = 0
    for path in folder.rglob("*.safetensors"):
        with safe_open(path, "numpy") as file:
            total += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    return total or None


def read_description(folder: Path) -> dict[str, Any]:
    """The content of `model.json`. Raises SpeechnerError if there is none that this version can read."""
    finish_saving(folder)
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
