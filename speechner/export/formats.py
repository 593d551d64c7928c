"""The output formats by name, and writing results one after another in any of them."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from speechner.corpora.manifest import Utterance, to_record
from speechner.errors import UsageError
from speechner.export import table
from speechner.export.tree import format_tree

FORMATS = ("tree", "json", "inline", "csv")
_BY_SUFFIX = {".json": "json", ".jsonl": "json", ".csv": "csv"}


def format_for(path: Path | None) -> str:
    return _BY_SUFFIX.get(path.suffix.lower(), "tree") if path else "tree"


def formatted(results: Iterable[Utterance], name: str, folder: Path | None = None) -> Iterator[str]:
    """The text of each result as it comes. Audio paths are relative to `folder`, or absolute without one."""
    if name not in FORMATS:
        raise UsageError(f"no format {name!r}; choose from {', '.join(FORMATS)}")
    for rank, result in enumerate(results):
        if name == "json":
            yield json.dumps(to_record(result, folder, detailed=True), ensure_ascii=False) + "\n"
        elif name == "inline":
            yield result.tagged + "\n"
        elif name == "csv":
            yield ("" if rank else table.HEADER) + table.format_rows(result)
        else:
            yield ("\n" if rank else "") + format_tree(result)
