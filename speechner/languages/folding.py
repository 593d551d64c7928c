"""The form in which written words are compared, whatever their case, accents, ligatures or abbreviations."""

import re
import unicodedata
from functools import lru_cache

from speechner.annotation.tokens import plain
from speechner.languages.table import language_of

# Unicode does not decompose these letters.
_PLAIN_LETTERS = str.maketrans(
    {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ĳ": "ij"}
)
_ACRONYM = re.compile(r"(?:[^\W\d]\.){2,}")
_SPOKEN_SIGNS = frozenset("€$£¥%")


def folded(text: str) -> str:
    """In lower case, without accents or ligatures."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", plain(text)).casefold().translate(_PLAIN_LETTERS)
    return "".join(char for char in decomposed if not unicodedata.combining(char))


@lru_cache(maxsize=1 << 18)
def folded_parts(token: str, language: str | None = None) -> tuple[str, ...]:
    """A token's runs of letters and digits, folded and spelled out: `St-Étienne` gives `saint`, `etienne`.

    Punctuation has no parts. An acronym has one, with or without its stops.
    """
    known = language_of(language)
    abbreviations = known.rules("people").ABBREVIATIONS if known.package else {}
    text = folded(token)
    if text in abbreviations:
        return (abbreviations[text],)
    if text in _SPOKEN_SIGNS:
        return (unicodedata.name(text).lower().replace(" ", ""),)
    if _ACRONYM.fullmatch(text):
        text = text.replace(".", "")
    return tuple(abbreviations.get(part, part) for part in re.findall(r"[^\W_]+", text))
