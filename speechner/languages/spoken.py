"""Transcripts as they are said: lower case, no punctuation, numbers and abbreviations spelled out."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, repeat

from speechner.annotation.tokens import plain, token_spans
from speechner.annotation.transcript import Transcript, Word
from speechner.languages.spoken_rules import GLUE, Reader, Reading
from speechner.languages.table import language_of

_ROUNDING = 1e-6
_NO_RULES = Reader(reads_digits=False)
# Only here can the tokeniser look past a space, to tell `M. Dupont` from `M. »`.
_DOT_BEFORE_MARK = re.compile(r"\.[^\w\s]{0,8}\s+[^\w\s]")


def spoken_form(transcript: Transcript, language: str | None) -> Transcript:
    """The words that a speaker would say, with the same trees and times. `None` means French.

    Languages other than French and English only lose their case, punctuation and hyphens.
    """
    return _read(transcript, _readers(language)[0], glue=GLUE)


def spoken_tokens(text: str, language: str | None) -> list[str]:
    """The tokens of the spoken form of a plain text. It is quicker, since it builds no transcript."""
    reader = _readers(language)[0]
    if _DOT_BEFORE_MARK.search(text):
        return reader.say(_for_rules(reader, text))
    return reader.say("".join(map(_cached_for_rules, repeat(reader), text.split())))


def _for_rules(reader: Reader, text: str) -> str:
    """The tokens, as reading rules take them."""
    text, previous_end = plain(unicodedata.normalize("NFC", text)), None
    written: list[str] = []
    for start, end in token_spans(text):
        written += GLUE if start == previous_end else " ", reader.prepare(text[start:end])
        previous_end = end
    return "".join(written)


_cached_for_rules = lru_cache(2**17)(_for_rules)


def comparable_form(transcript: Transcript, language: str | None) -> Transcript:
    """The spoken form, with one spelling for all the ways to say a number. For scoring: it is not natural."""
    spoken, merges = _readers(language)
    transcript = _read(transcript, spoken, glue=GLUE)
    for reader in merges:
        if reader.applies_to(" ".join(transcript.tokens)):
            transcript = _read(transcript, reader, glue=" ")
    return transcript


def numbered(transcript: Transcript) -> Transcript:
    """The words alone, word `i` timed from `i` to `i + 1`. The times of its spoken form then name sources."""
    return Transcript(
        tuple(replace(word, start=index, end=index + 1) for index, word in enumerate(transcript.words))
    )


def source_span(start: float | None, end: float | None) -> tuple[int, int]:
    """The words of a `numbered` transcript that these times came from."""
    return math.floor((start or 0) + _ROUNDING), math.ceil((end or 0) - _ROUNDING)


@lru_cache(64)
def _readers(language: str | None) -> tuple[Reader, Sequence[Reader]]:
    if not (known := language_of(language)).package:
        return _NO_RULES, ()
    rules = known.rules("spoken")
    return rules.SPOKEN, rules.MERGES


@dataclass(slots=True)
class _Stretch:
    """Old words `first` to `last` (included), and the new words that share their time."""

    first: int
    last: int
    said: list[str] = field(default_factory=list)


def _read(transcript: Transcript, reader: Reader, glue: str) -> Transcript:
    old = transcript.words
    written = [(glue if word.glued else " ") + reader.prepare(word.text) for word in old]
    ends = list(accumulate(map(len, written)))
    counts = [0] * len(old)
    stretches: list[_Stretch] = []
    for first, last, said in _source_words(reader.read("".join(written)), ends):
        if not stretches or stretches[-1].last < first:
            stretches.append(_Stretch(first, last))
        stretches[-1].last = last
        stretches[-1].said += said
        # Spread evenly, so that a node over a part of `2 000` keeps a word.
        for rank in range(len(said)):
            counts[first + rank * (last - first + 1) // len(said)] += 1
    words: list[Word] = []
    for stretch in stretches:
        source = old[stretch.first]
        for text, start, end, confidence in _with_shared_times(
            stretch.said, old[stretch.first : stretch.last + 1]
        ):
            glued = bool(words) and words[-1].text.endswith("'")
            words.append(
                Word(text, start, end, confidence, glued, None, source.speaker, source.guessed, source.within)
            )
    return transcript.rewritten(words, [0, *accumulate(counts)])


def _source_words(
    readings: Iterable[Reading], ends: Sequence[int]
) -> Iterator[tuple[int, int, Sequence[str]]]:
    """From ranges of characters to the first and last old word."""
    for start, end, said in readings:
        if said:
            yield bisect_right(ends, start), bisect_right(ends, end - 1), said


def _with_shared_times(
    said: Sequence[str], sources: Sequence[Word]
) -> Iterator[tuple[str, float | None, float | None, float | None]]:
    """Share the sources' time by word length. The confidence is that of the least sure source."""
    if len(said) == len(sources) == 1:
        yield said[0], sources[0].start, sources[0].end, sources[0].confidence
        return
    start = next((word.start for word in sources if word.start is not None), None)
    end = next((word.end for word in reversed(sources) if word.end is not None), None)
    confidence = min((word.confidence for word in sources if word.confidence is not None), default=None)
    bounds: list[float | None] = [None] * (len(said) + 1)
    if start is not None and end is not None:
        *inner, total = accumulate(map(len, said))
        bounds = [start, *(min(end, start + (end - start) * length / total) for length in inner), end]
    for rank, text in enumerate(said):
        yield text, bounds[rank], bounds[rank + 1], confidence
