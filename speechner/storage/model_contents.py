"""Which files of a model folder are the model's, and replacing them while the user's files stay."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from speechner.errors import SpeechnerError
from speechner.storage.atomic import files_under, flush, folder_lock, move_files, real_path, write_errors
from speechner.storage.backups import free_backup_name, same_content
from speechner.storage.digests import digest_of_files

log = logging.getLogger(__name__)

DESCRIPTION = "model.json"
# A whole new model waits here while its files are moved into place.
INCOMING = ".incoming-model"
_NEW_FILES, _OBSOLETE = "files", "obsolete.json"
_LOCK_SECONDS = 60

# Version 0.1.0 listed no files, so they are known by kind: patterns for files, and for the models inside.
_UNLISTED = {
    "ctc": ("acoustic",),
    "pipeline": ("recogniser", "tagger"),
    "crf": ("weights.crfsuite",),
    **dict.fromkeys(("deepspeech2", "pretrained"), ("weights.safetensors", "units.json", "subwords.model")),
    **dict.fromkeys(("binary", "one-pass", "cascade"), ("pass[0-9]*", "parts-of-speech")),
    **dict.fromkeys(("bilstm-crf", "boosting", "window", "transformer"), ("weights.safetensors",)),
}


def description_in(folder: Path) -> dict[str, Any] | None:
    """The folder's description, or None if it has none that speechner wrote."""
    with suppress(OSError, ValueError, RecursionError):
        found = json.loads((folder / DESCRIPTION).read_bytes())
        if isinstance(found, dict) and isinstance(found.get("kind"), str) and "format_version" in found:
            return found
    return None


def listing_of(folder: Path) -> dict[str, str]:
    """The digest of each file, by relative path. A description keeps it under `files`."""
    return {name: digest_of_files(folder / name) for name in files_under(folder) if name != DESCRIPTION}


def own_files(folder: Path) -> dict[str, str | None]:
    """The relative paths that the model wrote, each with its digest at the time if that is known."""
    if (description := description_in(folder)) is None:
        return {}
    files: dict[str, str | None] = {DESCRIPTION: None}
    if isinstance(listed := description.get("files"), Mapping):
        files |= listed
    else:
        search = description.get("search")
        if isinstance(search, dict) and isinstance(search.get("lm"), str):
            files[search["lm"]] = None
        for path in (
            path for pattern in _UNLISTED.get(description["kind"], ()) for path in folder.glob(pattern)
        ):
            if path.is_dir():
                files |= {f"{path.name}/{name}": digest for name, digest in own_files(path).items()}
            elif not path.name.startswith("pass"):
                files[path.name] = None
    return {name: digest for name, digest in files.items() if _is_inside(folder, name)}


def model_files(folder: Path) -> list[Path]:
    """The files of the model in `folder`, without the user's. Empty if it holds no model."""
    return [folder / name for name in own_files(folder)]


def replace_model(staging: Path, folder: Path) -> None:
    """Put the model in `staging` in place of that in `folder`, which is on the same disk.

    One rename commits the change. If the process is killed after it, `finish_saving` does the rest.
    """
    package = staging.with_name("package")
    package.mkdir()
    new = staging.rename(package / _NEW_FILES)
    with folder_lock(folder, seconds=_LOCK_SECONDS):
        _move_in(folder)
        names = files_under(new)
        replaceable = {
            name for name, digest in own_files(folder).items() if _is_as_written(folder, name, digest)
        }
        for name in names:
            _set_aside(folder, name, new / name, replaceable)
        (package / _OBSOLETE).write_text(json.dumps(sorted(replaceable - set(names))), encoding="utf-8")
        flush(package)
        package.rename(folder / INCOMING)
        _move_in(folder)


def finish_saving(folder: Path) -> None:
    """Complete a save that was cut short, if there is one. Raises SpeechnerError if that is not allowed."""
    if (folder / INCOMING).is_dir():
        with write_errors(folder), folder_lock(folder, seconds=_LOCK_SECONDS):
            _move_in(folder)


def _is_as_written(folder: Path, name: str, digest: str | None) -> bool:
    """A file that the user edited, or linked from elsewhere, has become the user's."""
    path = folder / name
    if not path.is_file() or any((folder / part).is_symlink() for part in Path(name).parents[:-1]):
        return False
    return name == DESCRIPTION or digest in (None, digest_of_files(path))


def _set_aside(folder: Path, name: str, new: Path, replaceable: set[str]) -> None:
    """Give a backup name to whatever of the user's stands where the new model has a file or a folder.

    What the earlier model may need is copied, not renamed, so that it stays whole until the commit.
    """
    for parent in reversed(Path(name).parents[:-1]):
        if not _is_real_folder(folder / parent):
            if os.path.lexists(folder / parent) and parent.as_posix() not in replaceable:
                _keep(folder / parent, os.rename)
            return
    path = folder / name
    if _is_real_folder(path):
        inside = {f"{name}/{file}" for file in files_under(path)}
        if inside - replaceable:
            _keep(path, shutil.copytree if inside & replaceable else os.rename)
    elif path.is_file() and name not in replaceable and not same_content(path, new):
        _keep(path, shutil.copy2)


def _keep(path: Path, transfer: Callable[[Path, Path], object]) -> None:
    transfer(path, backup := free_backup_name(path))
    log.warning("%s is not as the model wrote it, and is kept as %s", path, backup)


def _move_in(folder: Path) -> None:
    """Each step may be repeated, so it can start again wherever it stopped."""
    incoming = folder / INCOMING
    if not _is_real_folder(incoming):
        return
    if (obsolete := incoming / _OBSOLETE).exists():
        for name in json.loads(obsolete.read_bytes()):
            _inside(folder, name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):
                    (folder / parent).rmdir()
        obsolete.unlink()
    if _is_real_folder(new := incoming / _NEW_FILES):
        for name in files_under(new):
            if _is_real_folder(path := _inside(folder, name)):
                shutil.rmtree(path)
        move_files(new, folder)
    shutil.rmtree(incoming)


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _is_inside(folder: Path, name: str) -> bool:
    """A model folder may come from anywhere, and must not name a file outside itself."""
    return ".." not in Path(name).parts and real_path((folder / name).parent).is_relative_to(
        real_path(folder)
    )


def _inside(folder: Path, name: str) -> Path:
    if not _is_inside(folder, name):
        raise SpeechnerError(f"{folder / INCOMING} names a file outside its folder; delete it")
    return folder / name
