"""Writes that either complete or leave the previous content in place."""

import errno
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from speechner.errors import SpeechnerError, UsageError

_DESCRIPTOR_FOLDER = re.compile(r"/dev/fd|/proc/.+/fd")
_MAX_LINKS = 40
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_POLL_SECONDS = 0.01
_PROBE_BYTES = 2**20


def real_path(path: Path) -> Path:
    """Where links and `..` lead, whether or not anything is there."""
    return Path(os.path.realpath(path))


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor such as /dev/stdout, which no rename replaces."""
    if path.exists() and not path.is_file():
        return not path.is_dir()
    for _ in range(_MAX_LINKS):
        if _DESCRIPTOR_FOLDER.fullmatch(os.path.realpath(path.parent)):
            return True
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return False


@contextmanager
def folder_lock(folder: Path, seconds: float = 0) -> Iterator[bool | None]:
    """Yield True with the lock, False if another has it for `seconds`, and None where there are no locks.

    It leaves no file, and the operating system drops it when its holder dies.
    """
    with ExitStack() as stack:
        deadline = time.monotonic() + seconds
        while (held := _try_lock(folder, stack)) is False and time.monotonic() < deadline:
            stack.close()
            time.sleep(_POLL_SECONDS)
        yield held


def _try_lock(folder: Path, stack: ExitStack) -> bool | None:
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Its last holder may have removed it meanwhile.
        return os.path.samestat(os.fstat(descriptor), folder.stat())
    except (BlockingIOError, FileNotFoundError):
        return False
    except OSError:
        return None


@contextmanager
def scratch_folder(parent: Path, name: str) -> Iterator[Path]:
    """Yield a private, hidden folder in `parent`. It takes the place of one that a killed process left."""
    parent.mkdir(parents=True, exist_ok=True)
    for rank in count():
        folder = parent / f".{name[:48]}.{rank}.partial"
        with folder_lock(folder) as abandoned:
            if abandoned:
                shutil.rmtree(folder, ignore_errors=True)
        try:
            # On Windows a file would keep the private folder's permissions after it is moved out.
            folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
        except FileExistsError:
            continue
        with folder_lock(folder) as held:
            if held is False:
                continue
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
            return


@contextmanager
def write_errors(target: Path) -> Iterator[None]:
    """Turn an OSError of the block into a SpeechnerError that names `target`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SpeechnerError(f"cannot write {target}: {error.strerror or error}") from error


@contextmanager
def staged(target: Path, inside: Path | None = None) -> Iterator[Path]:
    """Yield an unused path on the disk of `target`, or in the folder `inside`. It is removed afterwards."""
    with write_errors(target), ExitStack() as stack:
        if is_stream(target):
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="speechner-")))
        else:
            real = real_path(target)
            scratch = stack.enter_context(scratch_folder(inside or real.parent, real.name))
        staging = scratch / "new"
        try:
            yield staging
        except (UsageError, OSError):
            raise
        except Exception:
            _raise_if_no_room(staging if staging.is_file() else scratch / "probe")
            raise


def _raise_if_no_room(path: Path) -> None:
    """Codecs report a full disk as a fault of their own, so a plain write asks for the real cause."""
    try:
        with path.open("ab") as file:
            file.write(bytes(_PROBE_BYTES))
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise


def flush(path: Path) -> None:
    """Put a file, or the files of a folder, on the disk."""
    for item in path.rglob("*") if path.is_dir() else [path]:
        if item.is_file():
            # Windows flushes only a handle that may write.
            with item.open("r+b" if os.access(item, os.W_OK) else "rb") as file:
                os.fsync(file.fileno())


def copy_permissions(source: Path, target: Path) -> None:
    """The mode, group and owner, as far as the file system allows. A missing source changes nothing."""
    with suppress(OSError):
        status = source.stat()
        if sys.platform != "win32":
            with suppress(OSError):
                os.chown(target, -1, status.st_gid)
                os.chown(target, status.st_uid, -1)
        shutil.copymode(source, target)


def move_into_place(staging: Path, target: Path) -> None:
    """Give `target` the content of the file `staging`. Its mode stays, and a symbolic link is followed."""
    if is_stream(target):
        with staging.open("rb") as source, target.open("ab") as stream:
            shutil.copyfileobj(source, stream)
        return
    flush(staging)
    copy_permissions(target := real_path(target), staging)
    staging.replace(target)


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `target` when the block succeeds.

    Raises SpeechnerError if it cannot be written. For a file that a user names, see `storage.outputs`.
    """
    with staged(target) as staging:
        yield staging
        move_into_place(staging, target)


@contextmanager
def atomic_folder(target: Path, *, keep_others: bool = False) -> Iterator[Path]:
    """Yield an empty temporary folder that replaces `target` when the block succeeds.

    With `keep_others`, its files are moved in one at a time, and the other files of `target` stay.
    """
    real = real_path(target)
    merging = keep_others and real.is_dir()
    with staged(target, real if merging else None) as staging:
        staging.mkdir()
        yield staging
        flush(staging)
        if merging:
            move_files(staging, real)
            return
        copy_permissions(real, staging)
        # A folder cannot be renamed over another, so the old one steps aside first.
        if real.exists():
            real.rename(staging.with_name("previous"))
        staging.rename(real)


def files_under(folder: Path) -> list[str]:
    """The files at any depth, as sorted relative paths with forward slashes."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def move_files(source: Path, target: Path) -> None:
    """Move each file to the same place under `target`, where one that it replaces gives it its mode."""
    for name in files_under(source):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        copy_permissions(target / name, source / name)
        (source / name).replace(target / name)


def write_bytes(target: Path, data: bytes) -> None:
    with atomic_file(target) as staging:
        staging.write_bytes(data)


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, ensure_ascii=False, indent=2) + "\n")
