"""How a name sounds, worked out from its spelling, so that two spellings of one name can be compared.

The rules are rough on purpose. They merge the sounds that speakers and recognisers confuse.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from rapidfuzz.distance import Levenshtein

from speechner.languages.table import language_of

# The letters that have no plain form in Unicode, and the cedilla, which changes a sound.
_PLAIN_LETTERS = str.maketrans(
    {
        "ç": "ss",
        "œ": "oe",
        "æ": "ae",
        "ø": "o",
        "ł": "l",
        "đ": "d",
        "ð": "d",
        "þ": "th",
        "š": "sh",
        "č": "tsh",
    }
    | dict.fromkeys("'’ʼ", "")
)
# These say that a vowel is sounded, and sounded alone. They are all that is kept of accents.
_SOUNDED_VOWELS = str.maketrans("èêë", "ééé")
_KEPT_ACCENTS = frozenset("éï")
# Each sound, and the first of its family: the voiced and voiceless forms of a consonant, or close vowels.
_FAMILIES = str.maketrans("bdgvzʒmyuãẽõə", "ptkfsʃnioaaoe")


def sound_key(text: str, language: str | None = None) -> str:
    """The sounds of a text, one character for each. `Tivolle` and `Thivol` have the same key in French.

    Case, spaces and punctuation do not count. Digits and other scripts are kept as they are. A language
    with no rules gives the letters without their accents, and no language means French.
    """
    return _without_repeats("".join(_word_key(word, language) for word in re.findall(r"[^\s-]+", text)))


def broad_key(key: str) -> str:
    """A sound key of the same length, in which close sounds, such as `p` and `b`, are one."""
    return key.translate(_FAMILIES)


def key_likeness(first: str, second: str) -> float:
    """From 0 to 1, the share of two sound keys that agrees. A sound that is only close counts for half."""
    exact = Levenshtein.normalized_similarity(first, second)
    return (exact + Levenshtein.normalized_similarity(broad_key(first), broad_key(second))) / 2


def likeness(first: str, second: str, language: str | None = None) -> float:
    """How alike two names sound, from 0 to 1. From about 0.7, one may be a mishearing of the other."""
    return key_likeness(sound_key(first, language), sound_key(second, language))


@lru_cache(maxsize=1 << 16)
def _word_key(word: str, language: str | None) -> str:
    written = unicodedata.normalize("NFC", word).casefold().translate(_PLAIN_LETTERS | _SOUNDED_VOWELS)
    if not written.isascii():
        written = "".join(c if c in _KEPT_ACCENTS else unicodedata.normalize("NFKD", c) for c in written)
    letters = "".join(filter(str.isalnum, written))
    # A word such as "h" has only silent letters.
    return _reader(language)(letters).replace("é", "e").replace("ï", "i") or letters


@cache
def _reader(language: str | None) -> Callable[[str], str]:
    """Reads a word from left to right. At each letter, the first rule that matches gives the sounds."""
    known = language_of(language)
    if not known.package:
        return str
    spellings, sounds = zip(*known.rules("sounds").RULES, strict=True)
    pattern = re.compile("|".join(f"(?:{spelling})()" for spelling in spellings))
    return lambda word: pattern.sub(lambda match: sounds[(match.lastindex or 1) - 1], word)


def _without_repeats(key: str) -> str:
    return re.sub(r"(\D)\1+", r"\1", key)
