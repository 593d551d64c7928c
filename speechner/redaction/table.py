"""The table of masks: when each one is and what kind of entity it hides, with none of the words."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from speechner.export.table import as_text
from speechner.redaction.plan import Redaction
from speechner.storage.atomic import is_stream
from speechner.storage.outputs import write_output

_HEADER = "recording,start,end,duration,label,placeholder,repeat,widened\n"


def table_rows(recording: str, plan: Redaction) -> str:
    """A line of CSV for each mask. Its times are those that are masked, margins included."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [
            as_text(recording),
            *(f"{seconds:.3f}" for seconds in (mask.start, mask.end, mask.end - mask.start)),
            as_text(mask.target.label),
            as_text(mask.placeholder),
            *("yes" if flag else "no" for flag in (mask.target.is_repeat, mask.doubt)),
        ]
        for mask in plan.placed
    )
    return buffer.getvalue()


def write_table(path: Path, rows: Iterable[str], *, backup: bool = False) -> None:
    """An earlier table is replaced, unless `backup` is true. Any other file is kept as a backup."""
    if path.is_file() and not is_stream(path):
        with path.open("rb") as file:
            backup |= file.read(len(_HEADER)) != _HEADER.encode()
    write_output(path, [_HEADER, *rows], backup=backup)
