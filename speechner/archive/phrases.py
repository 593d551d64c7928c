"""A query as a phrase: an expression for the full-text index, and a pattern that finds it among keys.

Both are made only of the query's letters and digits, so nothing that a user types is taken for syntax.
"""

import re
from collections.abc import Iterator

from speechner.annotation.tokens import from_text, tokenise
from speechner.archive.terms import OVERLAP_WORDS
from speechner.errors import UsageError
from speechner.languages.folding import folded_parts
from speechner.languages.table import LANGUAGES

MAX_QUERY_CHARACTERS = 300
MAX_QUERY_WORDS = OVERLAP_WORDS
# A word of up to this many letters is also sought with a hyphen inside it.
_LONGEST_COMPOUND = 30


class Phrase:
    """Raises UsageError if the query is too long. It is false if the query holds no letter or digit."""

    def __init__(self, query: str) -> None:
        self.tokens = [word.text for word in tokenise(query[: MAX_QUERY_CHARACTERS + 1])]
        if len(query) > MAX_QUERY_CHARACTERS or len(self.tokens) > MAX_QUERY_WORDS:
            raise UsageError(
                f"a query is limited to {MAX_QUERY_WORDS} words and {MAX_QUERY_CHARACTERS} characters"
            )
        # Each language spells abbreviations out in its own way. `und` stands for those that have no rules.
        codes = [*(language.code for language in LANGUAGES), "und"]
        forms = [(self.tokens, code) for code in codes]
        if re.search("[0-9]", query):
            forms += _spoken_forms(query)
        readings = (
            tuple(parts for token in tokens if (parts := folded_parts(token, code))) for tokens, code in forms
        )
        self._readings = [reading for reading in dict.fromkeys(readings) if reading]
        patterns = (
            "[ -]+".join("[ -]*".join("-?".join(part) for part in parts) for parts in reading)
            for reading in self._readings
        )
        self._pattern = re.compile(f"(?<![^ -])(?:{'|'.join(patterns)})(?![^ -])")

    def __bool__(self) -> bool:
        return bool(self._readings)

    @property
    def expression(self) -> str:
        """For FTS5's MATCH. It finds `week-end` for `weekend`, and the other way round."""
        spellings = (spelling for reading in self._readings for spelling in _spellings(reading))
        return " OR ".join(f'"{" ".join(spelling)}"' for spelling in dict.fromkeys(spellings))

    def is_in(self, keys: str) -> bool:
        return self._pattern.search(keys) is not None

    def spans(self, keys: str) -> Iterator[tuple[int, int]]:
        """Where it is said, as ranks of the words whose keys these are."""
        for found in self._pattern.finditer(keys):
            first = keys.count(" ", 0, found.start())
            yield first, first + found[0].count(" ") + 1


def _spoken_forms(query: str) -> Iterator[tuple[list[str], str]]:
    """With its numbers in words, in each language, since recognisers write them both ways."""
    # num2words is slow to load.
    from speechner.languages.spoken import spoken_form

    for language in LANGUAGES:
        if len(tokens := spoken_form(from_text(query), language.code).tokens) <= MAX_QUERY_WORDS:
            yield tokens, language.code


def _spellings(reading: tuple[tuple[str, ...], ...]) -> Iterator[tuple[str, ...]]:
    parts = tuple(part for word in reading for part in word)
    yield parts
    yield tuple(map("".join, reading))
    for at, part in enumerate(parts):
        for cut in range(1, len(part) if len(part) <= _LONGEST_COMPOUND else 0):
            yield (*parts[:at], part[:cut], part[cut:], *parts[at + 1 :])
