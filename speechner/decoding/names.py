"""A user's list of names. A hypothesis earns for each letter that follows one, and repays if it strays."""

from collections.abc import Iterable
from itertools import accumulate

from speechner.annotation.tokens import from_text
from speechner.errors import SpeechnerError
from speechner.languages.spoken import spoken_form

MAX_NAMES = 100_000
MAX_NAME_LENGTH = 200

# The letters that follow a name so far, and how many of them are earned for good by a shorter name.
Match = tuple[str, int]
NO_MATCH: Match = ("", 0)


class Names:
    def __init__(self, written: Iterable[str] = (), language: str | None = None) -> None:
        written = list(written)
        if len(written) > MAX_NAMES or any(len(name) > MAX_NAME_LENGTH for name in written):
            raise SpeechnerError(f"the list is limited to {MAX_NAMES} names of {MAX_NAME_LENGTH} characters")
        self.whole = {" ".join(spoken_form(from_text(name), language).tokens) for name in written} - {""}
        self.words = {word for name in self.whole for word in name.split()}
        self.word_beginnings = {part for word in self.words for part in accumulate(word)}
        self._beginnings = {part for name in self.whole for part in accumulate(name)}

    def after_letters(self, match: Match, word: str, letters: str) -> tuple[int, Match]:
        """The letters gained or lost as `word` grows, which now ends with `letters`."""
        text, kept = match
        if text and text + letters in self._beginnings:
            return len(letters), (text + letters, kept)
        if word in self._beginnings:
            return len(word) - (len(text) - kept), (word, 0)
        return kept - len(text), NO_MATCH

    def after_word(self, match: Match) -> tuple[int, Match]:
        text, kept = match
        kept = len(text) if text in self.whole else kept
        return (1, (f"{text} ", kept)) if f"{text} " in self._beginnings else (kept - len(text), NO_MATCH)

    def at_end(self, match: Match) -> int:
        return match[1] - len(match[0])
