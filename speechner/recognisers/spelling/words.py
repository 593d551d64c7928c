"""A heard word as a possible name, whether the recogniser split its punctuation off or not."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from speechner.annotation.transcript import Word
from speechner.languages.folding import folded, folded_parts
from speechner.languages.people import is_title
from speechner.languages.table import language_of

_PARTS = re.compile(r"(\W*(?:(?:[cdjlmnstCJLMNST]|\w*qu)['’])?)(.*?)((?:['’]s)?\W*)", re.DOTALL)


class Parts(NamedTuple):
    """`d'Orléans,` is `d'`, `Orléans` and `,`. `may_open_sentence` says that its capital proves nothing."""

    before: str
    core: str
    after: str
    may_open_sentence: bool

    @property
    def is_name(self) -> bool:
        return self.core[:1].isupper() and not self.may_open_sentence


def parts_of(words: Sequence[Word]) -> list[Parts]:
    result, may_open_sentence = [], True
    for word in words:
        before, core, after = match.groups() if (match := _PARTS.fullmatch(word.text)) else ("", "", "")
        result.append(Parts(before, core, after, may_open_sentence and not before.endswith(("'", "’"))))
        may_open_sentence = bool(re.search(r'[.?!…]\W*$|[«"“]$', word.text)) and not _is_title(word.text)
    return result


def neighbour(parts: Sequence[Parts], index: int, step: int, language: str | None) -> str | None:
    """The capitalised word just before or after, such as a given name. Titles and small words are not."""
    if not 0 <= index + step < len(parts):
        return None
    first, second = (parts[at] for at in sorted((index, index + step)))
    other = parts[index + step].core
    if first.after or second.before or not other[:1].isupper():
        return None
    return None if _is_title(other) or other.lower() in small_words(language) else other


def letters_of(text: str) -> str:
    """Its letters and digits, without case or accents."""
    return "".join(char for char in folded(text) if char.isalnum())


@cache
def small_words(language: str | None) -> frozenset[str]:
    known = language_of(language)
    if not known.package:
        return frozenset()
    return known.rules("common_words").COMMON | known.rules("sounds").OPENERS


def _is_title(text: str) -> bool:
    return text[:1].isupper() and is_title("".join(folded_parts(text)))
