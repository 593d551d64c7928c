"""The guard on every file that is written for a user: what is refused, backed up or overwritten."""

import gzip
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from speechner.errors import SpeechnerError, UsageError
from speechner.storage.atomic import (
    flush,
    folder_lock,
    is_stream,
    move_into_place,
    real_path,
    staged,
    write_errors,
)
from speechner.storage.backups import back_up, same_content
from speechner.storage.extensions import check_extension, is_gzip
from speechner.storage.inputs import check_not_inputs

_HEAD_BYTES = 4096
_LOCK_SECONDS = 10
_has_failed: ContextVar[Callable[[], bool]] = ContextVar("has_failed", default=lambda: False)


def check_target(output: Path, inputs: Iterable[Path] = (), *, binary_suffixes: Collection[str] = ()) -> None:
    """Refuse, before any work, a file that must not or cannot be written.

    Raises UsageError if `output` is one of `inputs`, a tracked input, a folder or a read-only file, or if its
    extension promises a binary format that is not in `binary_suffixes`. Raises SpeechnerError if its folder
    cannot be written.
    """
    check_not_inputs([output], inputs)
    if is_stream(output):
        return
    real = real_path(output)
    if real.is_dir():
        raise UsageError(f"{output} is a folder, and this output is one file; give the name of a file")
    check_extension(output, binary_suffixes)
    # The mode is read too, since the administrator may write any file.
    if real.exists() and not (real.stat().st_mode & 0o222 and os.access(real, os.W_OK)):
        raise UsageError(f"{output} is read-only; make it writable or choose another output")
    check_folder(real.parent, output)


def check_folder(folder: Path, output: Path) -> None:
    """Raise SpeechnerError, naming `output`, if files cannot be made in `folder`, which may not exist yet."""
    folder = real_path(folder)
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise SpeechnerError(f"cannot write {output}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise SpeechnerError(f"cannot write {output}: the folder {nearest} is read-only")


@contextmanager
def backing_up_if(has_failed: Callable[[], bool]) -> Iterator[None]:
    """In the block, an output keeps a backup of what it replaces if `has_failed()` is true by then."""
    token = _has_failed.set(has_failed)
    try:
        yield
    finally:
        _has_failed.reset(token)


@contextmanager
def output_file(
    output: Path, *, backup: bool = False, binary_suffixes: Collection[str] = ()
) -> Iterator[Path]:
    """Yield a temporary path to write. When the block succeeds, `output` gets its content.

    The content is compressed if the name ends in `.gz`. The mode of an earlier file stays, and links are
    written through. An earlier file with other content is kept under a numbered name if `backup` is true, or
    if text replaces binary data, which cannot be an earlier result. The errors are those of `check_target`.
    """
    check_target(output, binary_suffixes=binary_suffixes)
    with staged(output) as staging:
        yield staging
        # The block may have read more files.
        check_not_inputs([output])
        content = _compressed(staging) if is_gzip(output) else staging
        if is_stream(output) or not (real := real_path(output)).exists():
            move_into_place(content, output)
            return
        # Another command must not replace the file between its backup and our own write.
        with folder_lock(real.parent, _LOCK_SECONDS):
            wanted = backup or _has_failed.get()() or (_is_binary(real) and not _is_binary(content))
            if wanted and not same_content(real, content):
                back_up(output)
            if real.stat().st_nlink > 1:
                # A rename would leave the file's other names with the old content.
                shutil.copyfile(content, real)
                flush(real)
            else:
                move_into_place(content, real)


def write_output(
    output: Path,
    parts: Iterable[str | bytes],
    *,
    backup: bool = False,
    binary_suffixes: Collection[str] = (),
) -> None:
    """Write `parts` through `output_file`, with text in UTF-8. A pipe gets each part as it comes."""
    encoded = (part.encode(errors="replace") if isinstance(part, str) else part for part in parts)
    if is_stream(output) and not is_gzip(output):
        check_target(output)
        with write_errors(output), output.open("ab") as stream:
            for part in encoded:
                stream.write(part)
                stream.flush()
        return
    with (
        output_file(output, backup=backup, binary_suffixes=binary_suffixes) as staging,
        staging.open("wb") as file,
    ):
        file.writelines(encoded)


def _compressed(path: Path) -> Path:
    target = path.with_name("compressed")
    # With no name or date in the header, the same content gives the same bytes.
    with (
        path.open("rb") as source,
        target.open("wb") as file,
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as stream,
    ):
        shutil.copyfileobj(source, stream)
    return target


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return b"\0" in file.read(_HEAD_BYTES)
