"""Hotwords: a user's list of names, which the tree search favours.

A hypothesis gets a bonus for each letter that follows a name, and loses it if the name stays unfinished.
"""

from collections.abc import Iterable
from itertools import accumulate

from speechner.annotation.tokens import from_text
from speechner.errors import SpeechnerError
from speechner.languages.spoken import spoken_form

MAX_NAMES = 100_000
MAX_NAME_LENGTH = 200

# The letters that follow a name so far, and how many of them keep their bonus as a whole, shorter name.
Match = tuple[str, int]
NO_MATCH: Match = ("", 0)


class Hotwords:
    """The names `written` in `language`, in spoken form. Too many or too long ones raise `SpeechnerError`."""

    def __init__(self, written: Iterable[str] = (), language: str | None = None) -> None:
        written = list(written)
        if len(written) > MAX_NAMES or any(len(name) > MAX_NAME_LENGTH for name in written):
            raise SpeechnerError(f"the list is limited to {MAX_NAMES} names of {MAX_NAME_LENGTH} characters")
        self.whole = {" ".join(spoken_form(from_text(name), language).tokens) for name in written} - {""}
        self.words = {word for name in self.whole for word in name.split()}
        self.word_beginnings = {part for word in self.words for part in accumulate(word)}
        self._name_beginnings = {part for name in self.whole for part in accumulate(name)}

    def after_letters(self, match: Match, word: str, letters: str) -> tuple[int, Match]:
        """How many letters gain the bonus, or lose it, when `word` grows by `letters`; and the new match."""
        text, secured = match
        if text and text + letters in self._name_beginnings:
            return len(letters), (text + letters, secured)
        if word in self._name_beginnings:
            return len(word) - (len(text) - secured), (word, 0)
        return secured - len(text), NO_MATCH

    def after_word(self, match: Match) -> tuple[int, Match]:
        """The same, when the current word ends."""
        text, secured = match
        secured = len(text) if text in self.whole else secured
        return (
            (1, (f"{text} ", secured))
            if f"{text} " in self._name_beginnings
            else (secured - len(text), NO_MATCH)
        )

    def at_end(self, match: Match) -> int:
        """The same, when the clip ends: the letters of an unfinished name lose their bonus."""
        text, secured = match
        return secured - len(text)
