"""Keeping a run that writes many files away from those of the user."""

from collections.abc import Iterable
from pathlib import Path

from speechner.errors import UsageError
from speechner.storage.atomic import real_path


def check_workdir(workdir: Path, outputs: Iterable[str], *, is_new: bool, corpus: Path | None = None) -> None:
    """Raise UsageError if a run would write over files that are not its own.

    Args:
        workdir: Where the run writes. It may hold other files of the user's.
        outputs: The files and folders that the run writes, relative to `workdir`.
        is_new: Whether no run has used the workdir yet, so that whatever is there is the user's.
        corpus: The folder that the run reads. It may hold the workdir.
    """
    home, source = real_path(workdir), corpus and real_path(corpus)
    for name in outputs:
        path = real_path(workdir / name)
        if is_new and (any(path.iterdir()) if path.is_dir() else path.exists()):
            raise UsageError(
                f"{workdir / name} would be overwritten, and no recipe wrote it; choose another --workdir"
            )
        if (
            source
            and not home.is_relative_to(source)
            and (path.is_relative_to(source) or source.is_relative_to(path))
        ):
            raise UsageError(f"{workdir / name} would be written over the corpus; choose another --workdir")
