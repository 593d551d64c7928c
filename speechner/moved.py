"""The modules and names that a release had elsewhere. Importing them by their old paths still works."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from speechner.moved_table import MODULES, NAMES

_PREFIX = "speechner."


class _Alias(Loader):
    """Makes an old path name the very module that replaced it, so that its classes exist once."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_PREFIX + MODULES[module.__name__.removeprefix(_PREFIX)])


class _WithOldNames(SourceFileLoader):
    """Loads a module as usual, and lets it answer for the names that have left it."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_old_name, module.__name__)


def _old_name(module: str, name: str) -> Any:
    if not (place := NAMES[module.removeprefix(_PREFIX)].get(name)):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    home, _, new_name = place.partition(":")
    return getattr(import_module(_PREFIX + home), new_name or name)


class MovedFinder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(_PREFIX):
            return None
        name = fullname.removeprefix(_PREFIX)
        if name in MODULES:
            return ModuleSpec(fullname, _Alias())
        if name in NAMES and (spec := PathFinder.find_spec(fullname, path)) and spec.origin:
            spec.loader = _WithOldNames(fullname, spec.origin)
            return spec
        return None
