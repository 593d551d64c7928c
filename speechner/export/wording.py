"""Times, users' text and suggested names, as the formats for people show them."""

import re

from speechner.annotation.transcript import Transcript
from speechner.languages.reports import report_words
from speechner.languages.speaker_names import suggested_names

_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")
# A terminal would obey some of these, and XML cannot hold the others.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, with U+FFFD for each control character."""
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text))


def whole_clock(seconds: float) -> str:
    """`0:01:02`. It is rounded down, so that playing from there misses nothing."""
    minutes, rest = divmod(max(0, int(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def suggestions(transcript: Transcript, language: str | None) -> list[str]:
    """A sentence in `language` for each speaker whose name can be suggested, unless they bear it already."""
    sentences = []
    for item in suggested_names(transcript):
        if not set(item.name.casefold().split()) <= set(item.speaker.casefold().split()):
            evidence, phrase = item.evidence[0], report_words(language)["suggestion"]
            when = "" if evidence.start is None else f" ({whole_clock(evidence.start)})"
            sentences.append(
                printable(phrase.format(speaker=item.speaker, name=item.name, evidence=evidence.text) + when)
            )
    return sentences
