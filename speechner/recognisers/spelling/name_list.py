"""A user's list of names, put in the form in which they are written in a sentence, and searched by sound."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from speechner.annotation.tokens import plain
from speechner.decoding.hotwords import MAX_NAME_LENGTH, MAX_NAMES
from speechner.errors import SpeechnerError
from speechner.languages.sounds import broad_key, key_likeness, sound_key
from speechner.languages.table import language_of
from speechner.recognisers.spelling.words import letters_of

_PARTICLES = frozenset({"d", "de", "des", "du", "en", "et", "la", "le", "les", "of", "sous", "sur", "the"})
_ROMAN_NUMERAL = re.compile("X{0,2}(?:IX|IV|V?I{0,3})")
_MAX_ACRONYM_LETTERS = 3
# Bounds the table of likenesses, which has a column for each name.
_KEYS_AT_ONCE = 64


class Name(NamedTuple):
    """`typed` differs from `text` if the list's case could not be used, as in `JEAN DUPONT`.

    `is_surname` says that the list has it only as a part of a full name.
    """

    text: str
    typed: str
    is_surname: bool = False


class NameList:
    """`lines` are names as users type them. Too many or too long ones raise `SpeechnerError`.

    `written` holds each name once, in the list's order, as a sentence would have it.
    """

    def __init__(self, lines: Iterable[str] = ()) -> None:
        tidied = (
            " ".join(unicodedata.normalize("NFC", plain(line)).split()).strip(' ,;"')
            for line in ([lines] if isinstance(lines, str) else lines)
        )
        typed = list(dict.fromkeys(line for line in tidied if any(map(str.isalnum, line))))
        if len(typed) > MAX_NAMES or any(len(line) > MAX_NAME_LENGTH for line in typed):
            raise SpeechnerError(f"the list is limited to {MAX_NAMES} names of {MAX_NAME_LENGTH} characters")
        # Among names in ordinary case, one word in capitals is an acronym.
        has_case = 2 * sum(line.isupper() for line in typed) < len(typed)
        forms = [form for line in typed for form in _forms(line, has_case)]
        self._names: dict[str, Name] = {}
        for name in sorted(forms, key=lambda form: form.is_surname):
            self._names.setdefault(name.text, name)
        self.written = tuple(name.text for name in self._names.values() if not name.is_surname)
        self._indexes: dict[str | None, tuple[list[Name], list[str], list[str]]] = {}

    def __len__(self) -> int:
        return len(self.written)

    def __contains__(self, text: str) -> bool:
        """Whether a name or a surname is spelled so. A name typed in capitals may have lost its accents."""
        return text in self._names or (not text.islower() and letters_of(text) in self._recased)

    @cached_property
    def max_words(self) -> int:
        return max((len(re.findall(r"\w+", name)) for name in self.written), default=0)

    def sounding_like(
        self, keys: Sequence[str], language: str | None, min_likeness: float
    ) -> Iterator[tuple[int, Name, str, float]]:
        """Each name that is near one of the sound keys: that key's rank, the name, its key, the likeness."""
        names, own_keys, broad_keys = self._index(language)
        for first in range(0, len(keys), _KEYS_AT_ONCE):
            # Broad keys are never less alike than exact ones, so none is missed.
            table = cdist(
                [broad_key(key) for key in keys[first : first + _KEYS_AT_ONCE]],
                broad_keys,
                scorer=Levenshtein.normalized_similarity,
                score_cutoff=min_likeness,
            )
            for row, column in np.argwhere(table).tolist():
                if (likeness := key_likeness(keys[first + row], own_keys[column])) >= min_likeness:
                    yield first + row, names[column], own_keys[column], likeness

    @cached_property
    def _recased(self) -> frozenset[str]:
        return frozenset(letters_of(name.text) for name in self._names.values() if name.text != name.typed)

    def _index(self, language: str | None) -> tuple[list[Name], list[str], list[str]]:
        # The languages that have no rules have the same keys.
        rules = language_of(language).package
        if rules not in self._indexes:
            keys = [sound_key(text, language) for text in self._names]
            self._indexes[rules] = list(self._names.values()), keys, [broad_key(key) for key in keys]
        return self._indexes[rules]


def _forms(line: str, has_case: bool) -> Iterator[Name]:
    """The whole name, then its surname if it has one."""
    words = line.split()
    if len(words) == 1 and "," not in line:
        is_acronym = line.isupper() and (has_case or len(line) <= _MAX_ACRONYM_LETTERS)
        yield Name(line if is_acronym else _recased(line), line)
        return
    capitals = [word for word in words if word.isupper() and not _is_initials(word)]
    if len(parts := re.split(r" ?, ?", line)) == 2:
        surname, line = parts[0], f"{parts[1]} {parts[0]}"
    elif capitals and not line.isupper() and words[: len(capitals)] == capitals:
        surname = " ".join(capitals)
        # `DUPONT Jean` is said the other way round, and `BNP Paribas` is not.
        if len(surname) > _MAX_ACRONYM_LETTERS:
            line = " ".join([*words[len(capitals) :], surname])
    else:
        surname = words[-1]
    yield Name(_recased(line), line)
    if surname and (line.islower() or surname[0].isupper()) and not _is_initials(surname):
        yield Name(_recased(surname), surname, is_surname=True)


def _is_initials(word: str) -> bool:
    return word.isupper() and bool(
        _ROMAN_NUMERAL.fullmatch(word)
        or re.search(r"[\d.]", word)
        or not re.search("[aeiouy]", letters_of(word))
    )


def _recased(name: str) -> str:
    """With a capital at the start of each word that was typed in one case."""
    is_in_one_case = name.isupper() or name.islower()

    def recased(match: re.Match[str]) -> str:
        word = match[0]
        if is_in_one_case and match.start() and match.end() < len(name) and word.lower() in _PARTICLES:
            return word.lower()
        if is_in_one_case and word.lower() == "s" and name[: match.start()].endswith("'"):
            return "s"
        return word.capitalize() if name.islower() or (word.isupper() and not _is_initials(word)) else word

    return re.sub(r"\w+", recased, name)
