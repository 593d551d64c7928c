"""The headings and fixed phrases of the transcripts and spreadsheets that are written for people."""

from collections.abc import Mapping

from speechner.languages.label_names import reading_language
from speechner.languages.table import language_of


def report_words(language: str | None) -> Mapping[str, str]:
    """Those for a result in this language. No language means French, and one without rules means English."""
    words: Mapping[str, str] = language_of(reading_language(language)).rules("reports").REPORT_WORDS
    return words
