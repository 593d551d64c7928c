"""The phrases that show personal data, or show that a word is no name. Each language fills in the patterns.

A pattern ignores case, and sees the tokens with one space after each: `je m' appelle Ana , `. It starts at
a token, and its group `item` holds the words that it finds. Every repetition is bounded, so that a search
takes linear time.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from speechner.annotation.tokens import plain
from speechner.languages.table import LANGUAGES, language_of

CAPITAL = r"(?-i:[A-ZÀ-ÖØ-ÞŒŠŽČŁ])"
WORD = r"\w\S* "


@dataclass(frozen=True)
class PersonalPhrases:
    """`names`, `addresses`, `passwords` and `births` find what a tagger misses, or cannot tell from any other
    date. `other_births` find the dates on which something else than a person was born.

    `relatives` and `spelled` are the surest of `names`, which mend a tree too: a name followed by who it is,
    and one followed by how it is written.

    `common_uses` find a name's word where it plainly has its common meaning, as in `un mur en pierre`.
    `likely_common_uses` count only in a text that has capitals, where the lack of one is evidence too.
    `determiner` comes before a common noun, and `town_link` between a street and its town.
    `pseudonym` is the word before a person's number.
    """

    names: tuple[str, ...]
    relatives: tuple[str, ...]
    spelled: tuple[str, ...]
    addresses: tuple[str, ...]
    passwords: tuple[str, ...]
    births: tuple[str, ...]
    other_births: tuple[str, ...]
    common_uses: tuple[str, ...]
    likely_common_uses: tuple[str, ...]
    determiner: str
    town_link: str
    pseudonym: str


def one_of(words: str) -> str:
    """A pattern for one token, from a list with spaces between its words. `_` joins two tokens."""
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())}) "


def phrases_of(language: str | None) -> list[PersonalPhrases]:
    """Those of a language, or those of every language if it is unknown or has no rules."""
    known = [language_of(language)] if language and language_of(language).package else LANGUAGES
    return [item.rules("personal").PHRASES for item in known if item.package]


class Tokens:
    """Tokens that patterns can search."""

    def __init__(self, tokens: Sequence[str]) -> None:
        spaced = [re.sub(r"\s", "", plain(token)) + " " for token in tokens]
        self._text = "".join(spaced)
        self._starts = list(accumulate(map(len, spaced), initial=0))
        self._ranks = {start: rank for rank, start in enumerate(self._starts)}

    def find(self, patterns: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The first token of each `item`, and the one after its last."""
        for pattern in patterns:
            for match in _compiled(pattern).finditer(self._text):
                yield self._ranks[match.start("item")], self._ranks[match.end("item")]

    def are(self, first: int, stop: int, pattern: str) -> bool:
        """Whether the tokens from `first` to `stop` are just what the pattern describes."""
        return bool(re.fullmatch(pattern, self._text[self._starts[first] : self._starts[stop]], re.I))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # As a look-ahead, so that one match may start inside another.
    return re.compile(rf"(?<!\S)(?={pattern})", re.IGNORECASE)
