"""An Excel workbook for colleagues: a row per outermost entity, and a summary."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from speechner.annotation.mentions import Mention
from speechner.corpora.manifest import Utterance
from speechner.corpora.toolkits.workbook import MAX_ROWS
from speechner.export.entity_rows import Counts, entity_rows
from speechner.export.office import AUTHOR, DATE, repacked
from speechner.export.recordings import RecordingTitles, as_heard, source_of
from speechner.export.wording import printable, suggestions
from speechner.languages.label_names import label_name
from speechner.languages.reports import report_words

# Each column's key in `report_words`, and its width in characters.
_COLUMNS = {
    "recording": 24,
    "time": 10,
    "speaker": 16,
    "type": 26,
    "entity": 34,
    "value": 18,
    "unit": 10,
    "sentence": 80,
    "confidence": 13,
    "label": 16,
    "line": 24,
}
_SUMMARY_WIDTHS = (36, 12, 28, 36, 80)
_MOST_MENTIONED = 50
# The cell styles, with their number formats. In a cell formatted as text, even an edited `=1+1` stays text.
_STYLES = {"Text": "@", "Plain": "General", "Time": "[h]:mm:ss", "Share": "0%"}
# Excel shows a longer text in the text format as ###.
_LONGEST_FORMATTED_TEXT = 255
# Excel keeps 15 digits, and would drop a leading zero.
_NUMBER = re.compile(r"-?(?=[\d.]{1,15}$)(?:0|[1-9]\d*)(?:\.\d+)?", re.ASCII)
# Excel reads `_x0041_` as the letter A.
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class _Share(float):
    """A number that is shown as a percentage."""


def to_xlsx(results: Iterable[Utterance]) -> Iterator[bytes]:
    """The headings are in the language of the first result. Rows go to disk as they come."""
    lines = iter(results)
    first = list(islice(lines, 1))
    language = first[0].language if first else None
    book, counts = _blank_workbook(), Counts()
    with TemporaryFile() as file:
        try:
            _write_entities(book, _rows(chain(first, lines), counts, language), language)
            _write_summary(book, counts, language)
        finally:
            # Only saving removes openpyxl's temporary files. Its own `save` would write today's date.
            ExcelWriter(book, ZipFile(file, "w")).save()
        yield from repacked(file)


def _blank_workbook() -> Workbook:
    book = Workbook(write_only=True)
    book.properties.creator, book.properties.created, book.properties.modified = AUTHOR, DATE, DATE
    top = Alignment(vertical="top", wrap_text=True)
    for name, number_format in _STYLES.items():
        book.add_named_style(NamedStyle(name, DEFAULT_FONT, alignment=top, number_format=number_format))
    bold = Font(DEFAULT_FONT.name, DEFAULT_FONT.size, bold=True)
    book.add_named_style(NamedStyle("Header", bold, PatternFill("solid", fgColor="DDE5F0")))
    return book


def _rows(lines: Iterable[Utterance], counts: Counts, language: str | None) -> Iterator[list[object]]:
    titles = RecordingTitles()
    for line in lines:
        heard, title = as_heard(line), titles.of(line) if source_of(line) else None
        if title is not None:
            partial = [report_words(language)["partial"]] * line.partial
            counts.add_line(title, line, suggestions(heard, language) + partial)
        for mention, sentence in entity_rows(heard):
            counts.add_mention(mention)
            yield [
                title,
                _time(mention.start),
                mention.speaker,
                label_name(mention.label, line.language),
                mention.text,
                _value(mention),
                mention.unit,
                sentence,
                None if mention.confidence is None else _Share(round(mention.confidence, 3)),
                mention.label,
                line.id,
            ]


def _time(seconds: float | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=max(0, int(seconds)))


def _value(mention: Mention) -> str | float | None:
    """An amount is a number, which can be summed. A year or a telephone number is not."""
    is_amount = mention.unit or mention.label == "amount"
    return (
        float(mention.value)
        if is_amount and mention.value and _NUMBER.fullmatch(mention.value)
        else mention.value
    )


def _write_entities(book: Workbook, rows: Iterator[list[object]], language: str | None) -> None:
    """Rows that do not fit in a sheet go on in another."""
    words = report_words(language)
    waiting: list[list[object]] = []
    while not book.worksheets or (waiting := list(islice(rows, 1))):
        rank = len(book.worksheets) + 1
        sheet = _new_sheet(book, words["entities"] + f" {rank}" * (rank > 1), _COLUMNS.values())
        sheet.freeze_panes = "A2"
        _append(sheet, [words[name] for name in _COLUMNS], header=True)
        count = 1
        for row in islice(chain(waiting, rows), MAX_ROWS - 1):
            _append(sheet, row)
            count += 1
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(_COLUMNS))}{count}"


def _write_summary(book: Workbook, counts: Counts, language: str | None) -> None:
    words = report_words(language)
    by_type = [(label_name(label, language), count) for label, count in counts.labels.most_common()]
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("type", "mentions"): [*by_type, (words["total"], counts.labels.total())],
        ("most mentioned", "mentions", "type"): [
            (text, count, label_name(label, language))
            for (label, text), count in counts.names.most_common(_MOST_MENTIONED)
        ],
        ("recording", "mentions", "duration", "speakers"): [
            (title, own.entities, _time(own.seconds or None), ", ".join(own.speakers), " ".join(own.notes))
            for title, own in counts.recordings.items()
        ],
    }

    def rows() -> Iterator[tuple[Sequence[object], bool]]:
        for header, table in tables.items():
            if table:
                yield [words[name] for name in header], True
                yield from ((row, False) for row in (*table, ()))

    sheet = _new_sheet(book, words["summary"], _SUMMARY_WIDTHS)
    for row, is_header in islice(rows(), MAX_ROWS):
        _append(sheet, row, is_header)


def _new_sheet(book: Workbook, title: str, widths: Iterable[int]) -> Any:
    sheet = book.create_sheet(title)
    for rank, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(rank)].width = width
    return sheet


def _append(sheet: Any, row: Sequence[object], header: bool = False) -> None:
    sheet.append([None if value in (None, "") else _cell(sheet, value, header) for value in row])


def _cell(sheet: Any, value: Any, header: bool) -> Any:
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, _ESCAPE.sub("_x005F_", printable(value)))
        # openpyxl takes `=A1` for a formula, and `#N/A` for an error.
        cell.data_type = "s"
        style = "Text" if len(value) <= _LONGEST_FORMATTED_TEXT else "Plain"
    else:
        cell = WriteOnlyCell(sheet, value)
        style = {timedelta: "Time", _Share: "Share"}.get(type(value), "Plain")
    cell.style = "Header" if header else style
    return cell
