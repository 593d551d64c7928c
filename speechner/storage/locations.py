"""Where the package's own data and the user's cache live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parent.parent


def bundled(name: str) -> Path:
    """The `recipes` or `lm` folder: inside an installed package, beside it in a checkout."""
    installed = PACKAGE / "bundled" / name
    return installed if installed.is_dir() else PACKAGE.parent / name


def cache_folder() -> Path:
    return Path(os.environ.get("SPEECHNER_CACHE") or user_cache_path("speechner"))
