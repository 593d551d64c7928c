"""The rows of an Excel workbook (.xlsx). Formulas are never run: their saved values are read."""

import datetime
import io
import logging
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import openpyxl

from speechner.corpora.toolkits.reports import refuse_report
from speechner.corpora.toolkits.rows import (
    HEADER_LINES,
    Row,
    check_header,
    column_name,
    named_cells,
    no_header,
)
from speechner.errors import SpeechnerError
from speechner.storage.text import unpacked_limit

log = logging.getLogger(__name__)

MAX_COLUMNS = 256
# Excel's own limit.
MAX_ROWS = 2**20


def workbook_rows(data: bytes, source: str, wanted: Collection[str]) -> list[Row]:
    """The rows of every visible sheet whose header names a `wanted` column."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > (limit := unpacked_limit(len(data))):
                raise SpeechnerError(
                    f"{source}: it unpacks to more than {limit // 2**20} MiB, the limit for its size"
                )
        # openpyxl warns of styles and extensions, which do not matter here.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            sheets = {
                sheet.title: _sheet_rows(sheet, source, wanted)
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            }
    except SpeechnerError:
        raise
    # openpyxl has no error of its own: a damaged file raises whatever its parsers do.
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise SpeechnerError(f"{source}: not a whole Excel workbook ({cause})") from error
    if all(rows is None for rows in sheets.values()):
        raise no_header(source, wanted)
    if unread := [title for title, rows in sheets.items() if rows is None]:
        log.warning("%s: these sheets have no known header, and are not read: %s", source, ", ".join(unread))
    return [row for rows in sheets.values() for row in rows or ()]


def _sheet_rows(sheet: Any, source: str, wanted: Collection[str]) -> list[Row] | None:
    """None if it has no header."""
    # Some programs state a wrong size.
    sheet.reset_dimensions()
    rows: Iterator[tuple[str, list[str]]] = (
        (f"{source}, sheet {sheet.title!r}, row {number}", [_text(cell) for cell in row[:MAX_COLUMNS]])
        for number, row in enumerate(islice(sheet.iter_rows(), MAX_ROWS), 1)
    )
    for place, cells in islice(rows, HEADER_LINES):
        names = list(map(column_name, cells))
        refuse_report(names, source)
        if any(name in wanted for name in names):
            check_header(names, wanted, place)
            return [(where, named) for where, own in rows if (named := named_cells(names, own))]
    return None


def _text(cell: Any) -> str:
    """What the cell would be in a CSV file, with times to the millisecond."""
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        # Excel stores a typed `1:02` as hours and minutes, and shows it as typed.
        if "s" not in cell.number_format.lower():
            return clock
        return f"{clock}:{seconds:06.3f}".removesuffix(".000")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).replace("_x000D_", "")
    return unicodedata.normalize("NFC", text).strip()
