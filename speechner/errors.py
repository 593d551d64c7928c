"""The errors that users are meant to read. The command line prints them as one line."""

import importlib
import sys
from types import ModuleType


class SpeechnerError(Exception):
    """A fault in an input or in the environment. Exit status 1."""


class UsageError(SpeechnerError):
    """A wrong call, such as an unknown setting. Exit status 2."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f"install speechner with its [{extra}] extra"
        if extra == "lm" and sys.version_info >= (3, 13):
            advice = "the [lm] extra needs Python 3.11 or 3.12; on a later one, run `make install` in a clone"
        raise SpeechnerError(f"this needs {module}, which is not installed: {advice}") from error
