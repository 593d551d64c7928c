"""Joining passages. Each was heard alone, so it tends to start with a capital and end with a full stop."""

from collections.abc import Sequence
from dataclasses import replace

from text_to_num import alpha2digit

from speechner.annotation.transcript import Word
from speechner.languages.table import language_of
from speechner.recognisers.parakeet.passages import Passage

_SENTENCE_ENDS = frozenset({".", "?", "!", "...", "…"})
# A speaker who finishes a sentence nearly always stops for longer than this.
_BREATH_SECONDS = 0.15
_LONG_PAUSE_SECONDS = 1.0


def joined(passages: Sequence[Passage], language: str | None) -> list[Word]:
    """The words of all passages, with the punctuation and capitals at each cut mended for the tagger."""
    known = language_of(language)
    rules = known.rules("common_words") if known.package else None
    linking, common = (rules.LINKING, rules.COMMON) if rules else (frozenset(), frozenset())
    # A word that the recording also has in lower case is not a name.
    common |= {word.text for passage in passages for word in passage.words if word.text.islower()}
    words: list[Word] = []
    end = 0.0
    for passage in (each for each in passages if each.words):
        first, *rest = passage.words
        if rules and [word.text for word in rest] == ["."]:
            first = _in_digits(first, known.code)
        pause, end = passage.start - end, passage.end
        if len(words) > 1 and words[-1].text == ".":
            goes_on = first.text.islower() or pause < _BREATH_SECONDS
            if pause < _LONG_PAUSE_SECONDS and (goes_on or words[-2].text in linking):
                words.pop()
        is_unfinished = bool(words) and words[-1].text[-1].isalnum() and words[-1].text not in linking
        if is_unfinished and pause >= _LONG_PAUSE_SECONDS and first.text[0].isupper():
            words.append(Word(".", words[-1].end, words[-1].end, glued=True))
        if words and words[-1].text not in _SENTENCE_ENDS and _is_plain_word(first, rest, common):
            first = replace(first, text=first.text.lower())
        words += [replace(first, glued=False), *rest]
    return words


def _in_digits(word: Word, language: str) -> Word:
    """For a number said alone. As a sentence, `Sept.` reads as the abbreviation of September."""
    digits = alpha2digit(word.text, language, threshold=0)
    return replace(word, text=digits) if digits.isdigit() else word


def _is_plain_word(first: Word, rest: Sequence[Word], common: frozenset[str]) -> bool:
    """`Le` keeps its capital in `Le Havre`."""
    starts_a_name = bool(rest) and rest[0].text[0].isupper()
    return first.text.lower() in common and first.text[1:] == first.text[1:].lower() and not starts_a_name
