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
HEADER_LINES = 20

Row = tuple[str, dict[str, str]]


def column_name(cell: str) -> str:
    """`Durée (s)` as `duree_s`."""
    letters = unicodedata.normalize("NFKD", cell.lower()).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[a-z0-9]+", letters))


def find_header(text: str, wanted: Collection[str]) -> tuple[int, str, list[str]] | None:
    """The index of the first line that names a `wanted` column, its delimiter, and its names."""
    for index, line in enumerate(text.split("\n", HEADER_LINES)[:HEADER_LINES]):
        delimiter = max(_DELIMITERS, key=line.count)
        names = [column_name(cell) for cell in line.split(delimiter)]
        if any(name in wanted for name in names):
            return index, delimiter, names
    return None


def read_rows(path: Path, wanted: Collection[str], *, quoted: bool = True) -> Iterator[Row]:
    """Each row that is not blank, after its place. Without `quoted`, a quote between tabs is text."""
    return parse_rows(read_text(path), str(path), wanted, quoted=quoted)


def parse_rows(text: str, source: str, wanted: Collection[str], *, quoted: bool = True) -> Iterator[Row]:
    header = find_header(text, wanted)
    if header is None:
        raise no_header(source, wanted)
    index, delimiter, names = header
    check_header(names, wanted, f"{source}, line {index + 1}")
    quoted = quoted or delimiter != "\t" or text.split("\n", index + 1)[index].startswith('"')
    body = io.StringIO("".join(text.split("\n", index + 1)[index + 1 :]))
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(body, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells, place = [cell.strip() for cell in row], f"{source}, line {index + 1 + reader.line_num}"
            if any(cells[len(names) :]):
                raise SpeechnerError(
                    f"{place}: more cells than the header has; quote a text that holds {delimiter!r}"
                )
            if named := named_cells(names, cells):
                yield place, named
    except csv.Error as error:
        raise SpeechnerError(
            f"{source}, line {index + 1 + reader.line_num}: not valid CSV ({error})"
        ) from error


def named_cells(names: list[str], cells: list[str]) -> dict[str, str] | None:
    """None for a blank row, and for one that repeats the header."""
    if not any(cells) or list(map(column_name, cells)) == names:
        return None
    return dict(zip(names, [*cells, *[""] * len(names)], strict=False))


def check_header(names: list[str], wanted: Collection[str], place: str) -> None:
    if repeated := [name for name in wanted if names.count(name) > 1]:
        raise SpeechnerError(f"{place}: two columns are named {repeated[0]}")


def no_header(source: str, wanted: Collection[str]) -> SpeechnerError:
    return SpeechnerError(f"{source}: no header names a column among {', '.join(wanted)}")
