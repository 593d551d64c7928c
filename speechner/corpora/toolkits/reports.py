"""Telling our own tables of entities from a user's table of transcripts."""

from collections.abc import Iterable

from speechner.corpora.toolkits.rows import column_name
from speechner.errors import SpeechnerError
from speechner.languages.reports import report_words
from speechner.languages.table import LANGUAGES

_CSV_COLUMNS = {"node", "parent", "first_word"}
_WORKBOOK_COLUMNS = ("recording", "type", "entity", "sentence")


def refuse_report(columns: Iterable[str], source: str) -> None:
    """Raise `SpeechnerError` if these columns, as `column_name` gives them, are those of our CSV or .xlsx."""
    names = set(columns)
    headers = (
        {column_name(report_words(language.code)[key]) for key in _WORKBOOK_COLUMNS} for language in LANGUAGES
    )
    if any(header <= names for header in (_CSV_COLUMNS, *headers)):
        raise SpeechnerError(
            f"{source} is a report, which lists entities without their transcripts: use the JSON results"
        )
