"""Numbered copies of files that are about to be replaced."""

import logging
import os
import shutil
from itertools import count
from pathlib import Path

from speechner.storage.atomic import copy_permissions, flush, staged
from speechner.storage.digests import digest_of_files

log = logging.getLogger(__name__)


def same_content(first: Path, second: Path) -> bool:
    return first.stat().st_size == second.stat().st_size and digest_of_files(first) == digest_of_files(second)


def free_backup_name(path: Path) -> Path:
    """`NAME.1.bak`, `NAME.2.bak` and so on. No reader of a folder takes such a file for an input."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def back_up(path: Path) -> Path:
    """Copy a file, with its mode and date, to the first free backup name. Log that name, and give it."""
    backup = free_backup_name(path)
    with staged(backup) as staging:
        shutil.copy2(path, staging)
        copy_permissions(path, staging)
        flush(staging)
        staging.replace(backup)
    log.warning("the earlier %s is kept as %s", path, backup)
    return backup
