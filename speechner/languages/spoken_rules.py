"""Applies a language's reading rules to a line of tokens, remembering where each word comes from.

Rules are regular expressions over the tokens, each preceded by one character: a space, or `GLUE` where
the text had none. `\\s` matches both. A rule says its whole match, or each of its named groups.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain

from speechner.annotation.tokens import plain

GLUE = "\t"
LETTER = r"[^\W\d_²³]"
WORD_END = rf"(?!{LETTER}|')"
CAPITAL = "[A-ZÀ-ÖØ-ÞŒ]"
# Up to XXXIX, since L, C, D and M make too many words and acronyms: `Le`, `Ce`, `CD`, `DIX`.
ROMAN = "(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})"
# Numerals that are no word in any case. `vi` and `xi` are.
SURE_ROMAN = f"(?:(?=[IVX]{{2}}){ROMAN}|(?ai:iii?|viii?|x{{1,2}}(?:iii?|iv|vi{{0,3}}|ix)|xxi?(?=e)))"
# A hyphen that touches the number after it and nothing before it.
MINUS = rf"(?:(?<!\d )(?:(?<= )|(?<=\({GLUE}))[-–](?={GLUE}\d)|−(?=\s?\d))"
# Longer runs of digits are references, said one digit at a time.
LONGEST_NUMBER = 12
# The `$` of `in 2012 $5` belongs to the number that it touches.
CURRENCY_BEFORE = rf"(?:(?<!\d\s)|(?=.{GLUE}))(?P<unit>[€$£¥])\s?"
UNIT_END = rf"(?!\w|'|-{LETTER}|(?<=[€$£¥]){GLUE}\d)"

Reading = tuple[int, int, Sequence[str]]
Said = str | Mapping[str, str]
Rule = tuple[str, str | Callable[[re.Match[str]], Said]]

_PIECE = re.compile(r"\S+")
_WORD = re.compile(r"(?:[cdjlmnsty]|(?:jus|lors|puis|quel|quoi)?qu)'|[^\s']+(?:'[^\s']+)*")
# Compatibility normalisation would turn `10²` into `102`, `3½` into `31⁄2` and `nº` into `no`.
_KEPT = re.compile("([²³])")
_APART = str.maketrans({"º": "°"} | {char: f" {char} " for char in "⁰¹⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉¼½¾⅓⅔"})


class Reader:
    """`rules` are tried in order at each place. `spellings` then replaces single lower-case words.

    Reading twice changes nothing as long as a rule that looks at its neighbours also needs a digit, a
    capital or a symbol, none of which survives the first reading.
    """

    def __init__(
        self,
        rules: Sequence[Rule] = (),
        spellings: Mapping[str, str] | None = None,
        reads_digits: bool = True,
    ) -> None:
        self._rules = rules
        self._spellings = spellings or {}
        self._reads_digits = reads_digits
        self.prepare = lru_cache(2**16)(self._prepare)
        self._words = lru_cache(2**16)(self._split)

    def applies_to(self, text: str) -> bool:
        return self._any_rule.search(f" {text}") is not None

    def read(self, text: str) -> Iterator[Reading]:
        return self._readings(text, self._as_written)

    def say(self, text: str) -> list[str]:
        """The words of `read`, without their places, which take most of the time to find."""
        return list(chain.from_iterable(said for _, _, said in self._readings(text, self._as_one_stretch)))

    def _readings(
        self, text: str, as_written: Callable[[str, int, int], Iterator[Reading]]
    ) -> Iterator[Reading]:
        position = 0
        for found in self._any_rule.finditer(text):
            yield from as_written(text, position, found.start())
            position = found.end()
            pattern, say = self._rules[int(str(found.lastgroup)[1:])]
            match = _compiled(pattern).match(text, found.start())
            assert match
            said = say if isinstance(say, str) else say(match)
            if isinstance(said, str):
                yield *match.span(), self._words(said)
            else:
                yield from ((*match.span(name), self._words(said[name])) for name in said if match[name])
        yield from as_written(text, position, len(text))

    @cached_property
    def _any_rule(self) -> re.Pattern[str]:
        unnamed = (re.sub(r"\(\?P<\w+>", "(?:", pattern) for pattern, _ in self._rules)
        # With its name last, a rule whose first character does not fit is passed over at once.
        choices = "|".join(f"(?:{pattern})(?P<r{rank}>)" for rank, pattern in enumerate(unnamed))
        # No rule starts on a space or in the middle of a word.
        return re.compile(rf"(?!(?<={LETTER}){LETTER}|\s|$)(?:{choices or '(?!)'})")

    def _as_written(self, text: str, start: int, end: int) -> Iterator[Reading]:
        for piece in _PIECE.finditer(text, start, end):
            yield piece.start(), piece.end(), self._words(piece[0])

    def _as_one_stretch(self, text: str, start: int, end: int) -> Iterator[Reading]:
        yield start, end, list(chain.from_iterable(map(self._words, text[start:end].split())))

    def _prepare(self, token: str) -> str:
        """One way to write each character, and ASCII digits."""
        parts = _KEPT.split(plain(token).translate(_APART))
        token = "".join(part if part in "²³" else unicodedata.normalize("NFKC", part) for part in parts)
        # The one capital whose lower case is two characters.
        token = token.replace("İ", "I")
        if self._reads_digits:
            token = re.sub(r"\d", lambda digit: str(int(digit[0])), token)
        return " ".join(plain(token).replace("⁄", "/").split())

    def _split(self, text: str) -> tuple[str, ...]:
        lower = unicodedata.normalize("NFC", text.lower().replace("œ", "oe").replace("æ", "ae"))
        words = _WORD.findall("".join(map(_in_words, lower)))
        return tuple(part for word in words for part in self._spellings.get(word, word).split())


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


@cache
def _in_words(char: str) -> str:
    """The character if it belongs to a word, set apart if it is a symbol that is said, else a space."""
    category = unicodedata.category(char)
    if category == "Sc" or char in "%‰&@²³":
        return f" {char} "
    decorates_emoji = category == "Me" or "\ufe00" <= char <= "\ufe0f"
    return char if (category[0] in "LNM" and not decorates_emoji) or char == "'" else " "


def any_of(texts: Iterable[str]) -> str:
    """A pattern for one of the texts, longest first, however the tokeniser cut it."""
    pieces = (re.findall(r"\w+|\S", text) for text in sorted(texts, key=len, reverse=True))
    return "(?:" + "|".join(r"\s?".join(map(re.escape, parts)) for parts in pieces) + ")"


def unspaced(text: str) -> str:
    return "".join(text.split())


@lru_cache(2**12)
def spelled(number: int, language: str, kind: str = "cardinal") -> str:
    from num2words import num2words

    return num2words(number, lang=language, to=kind)


def roman_value(numeral: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10}[letter] for letter in numeral.lower()]
    following = [*values[1:], 0]
    return sum(-value if value < after else value for value, after in zip(values, following, strict=True))
