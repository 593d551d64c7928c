"""Words as the rules read them: in lower case, without accents, and with each spoken number in digits."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from text_to_num import find_numbers

from speechner.annotation.tokens import plain
from speechner.annotation.transcript import Transcript, Word
from speechner.languages.dictation import Dictation
from speechner.languages.table import LANGUAGES, Language, language_of

_LONGEST_PHRASE = 4


@dataclass(frozen=True, slots=True)
class Term:
    """A word, or the words `first` to `stop` (excluded) that say one number, which is then `spoken`."""

    text: str
    written: str
    first: int
    stop: int
    glued: bool = False
    spoken: bool = False


@lru_cache(maxsize=65_536)
def folded(text: str) -> str:
    """Unlike the folding of names, it never makes a digit: `10²` is not `102`."""
    decomposed = unicodedata.normalize("NFD", plain(text).lower())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


@cache
def dictation_of(language: Language) -> Dictation:
    return language.rules("dictation").DICTATION if language.package else Dictation()


def language_for(transcript: Transcript) -> Language:
    """Its own language. If it names none, the one that knows most of its words, which needs no model."""
    if transcript.language:
        return language_of(transcript.language)
    tokens = [plain(word.text).lower() for word in transcript.words if len(word.text) > 1]

    def known(language: Language) -> int:
        numbers = find_numbers([_Token(token) for token in tokens], language.code, 0)
        return sum(number.end - number.start for number in numbers) + sum(
            token in language.rules("common_words").COMMON or folded(token) in _own_words(language)
            for token in tokens
        )

    return max(LANGUAGES, key=known)


@cache
def _own_words(language: Language) -> frozenset[str]:
    own = dictation_of(language)
    values = language.rules("values").VALUES
    lists = (own.signs, own.links, own.number_cues, own.number_words, own.spelling_cues)
    return frozenset().union(*lists, values.dates, values.hours, values.amounts)


@dataclass(slots=True)
class _Token:
    """A word as text2num takes it."""

    word: str

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: "_Token") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


def terms_of(words: Sequence[Word], language: Language) -> list[Term]:
    """Their positions count from the first of `words`."""
    texts = [folded(word.text) for word in words]
    numbers = {first: (stop, digits) for first, stop, digits in _spoken_numbers(words, texts, language)}
    terms, index = [], 0
    while index < len(words):
        stop, text = numbers.get(index, (index + 1, texts[index]))
        written = " ".join(plain(word.text) for word in words[index:stop])
        terms.append(Term(text, written, index, stop, words[index].glued, spoken=index in numbers))
        index = stop
    return terms


def _spoken_numbers(
    words: Sequence[Word], texts: Sequence[str], language: Language
) -> Iterator[tuple[int, int, str]]:
    if not language.package:
        return
    barred, spellings = dictation_of(language).not_numbers, dictation_of(language).spellings
    tokens = []
    for word, text, before in zip(words, texts, ["", *texts], strict=False):
        # A number never runs over punctuation or a written number.
        other = text in barred or f"{before} {text}" in barred or not re.fullmatch(r"[a-z-]{2,}", text)
        tokens.append(_Token("x" if other else spellings.get(text, plain(word.text).lower())))
    for number in find_numbers(tokens, language.code, 0):
        yield number.start, number.end, folded(number.text)


def phrase_at(terms: Sequence[Term], index: int, phrases: Collection[str]) -> tuple[str, int] | None:
    """The longest of `phrases` that starts at a term, and the index after it."""
    found, phrase = None, ""
    for stop, term in enumerate(terms[index : index + _LONGEST_PHRASE], index + 1):
        phrase = f"{phrase} {term.text}" if phrase else term.text
        if phrase in phrases:
            found = phrase, stop
    return found


def phrase_before(terms: Sequence[Term], stop: int, phrases: Collection[str]) -> tuple[str, int] | None:
    """The longest of `phrases` that ends just before a term, and the index of its first term."""
    for first in range(max(0, stop - _LONGEST_PHRASE), stop):
        if (phrase := " ".join(term.text for term in terms[first:stop])) in phrases:
            return phrase, first
    return None


def last_phrase(
    terms: Sequence[Term], stop: int, phrases: Collection[str], reach: int
) -> tuple[str, int] | None:
    """The nearest of `phrases` among the `reach` terms before `stop`, and the index after it."""
    for end in range(stop, max(0, stop - reach), -1):
        if found := phrase_before(terms, end, phrases):
            return found[0], end
    return None
