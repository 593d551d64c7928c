"""The rows of a delimited file, under a header that is found by its names."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from speechner.errors import SpeechnerError
from speechner.storage.text import read_text

_DELIMITERS = "\t;,|"
# A title and blank rows may stand above the header.
_LINES_SEARCHED = 20


def column_name(cell: str) -> str:
    """`Durée (s)` as `duree_s`."""
    letters = unicodedata.normalize("NFKD", cell.lower()).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[a-z0-9]+", letters))


def find_header(text: str, wanted: Collection[str]) -> tuple[int, str, list[str]] | None:
    """The index of the first line that names a `wanted` column, its delimiter, and its names."""
    for index, line in enumerate(text.split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]):
        delimiter = max(_DELIMITERS, key=line.count)
        names = [column_name(cell) for cell in line.split(delimiter)]
        if any(name in wanted for name in names):
            return index, delimiter, names
    return None


def read_rows(
    path: Path, wanted: Collection[str], *, quoted: bool = True
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not blank, after its place. Without `quoted`, a quote between tabs is text."""
    text = read_text(path)
    header = find_header(text, wanted)
    if header is None:
        raise SpeechnerError(f"{path}: no header names a column among {', '.join(wanted)}")
    index, delimiter, names = header
    if repeated := [name for name in wanted if names.count(name) > 1]:
        raise SpeechnerError(f"{path}, line {index + 1}: two columns are named {repeated[0]}")
    quoted = quoted or delimiter != "\t" or text.split("\n", index + 1)[index].startswith('"')
    body = io.StringIO("".join(text.split("\n", index + 1)[index + 1 :]))
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(body, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells, place = [cell.strip() for cell in row], f"{path}, line {index + 1 + reader.line_num}"
            if any(cells[len(names) :]):
                raise SpeechnerError(
                    f"{place}: more cells than the header has; quote a text that holds {delimiter!r}"
                )
            if any(cells) and list(map(column_name, cells)) != names:
                yield place, dict(zip(names, [*cells, *[""] * len(names)], strict=False))
    except csv.Error as error:
        raise SpeechnerError(
            f"{path}, line {index + 1 + reader.line_num}: not valid CSV ({error})"
        ) from error
