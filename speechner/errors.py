"""The errors that users are meant to read. The command line prints them as one line."""

import importlib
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
        raise SpeechnerError(
            f"this needs {module}, which is not installed: install speechner with its [{extra}] extra"
        ) from error
