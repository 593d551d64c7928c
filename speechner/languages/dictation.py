"""What a language says when a number, a name or an address is dictated.

Words and phrases are in lower case without accents, and their numbers are in digits.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


def phrase_table(entries: Mapping[str, str]) -> dict[str, str]:
    """Each phrase with its meaning, from each meaning with its phrases between commas."""
    return {phrase.strip(): meaning for meaning, phrases in entries.items() for phrase in phrases.split(",")}


def letters_by_sound(letters: str, sounds: str) -> dict[str, str]:
    return dict(zip(sounds.split(), letters, strict=True))


@dataclass(frozen=True, eq=False)
class Dictation:
    """The defaults suit a language that has no rules: only what is written in digits and signs is read."""

    # Words that text2num would read as numbers, alone or after another word.
    not_numbers: frozenset[str] = frozenset()
    # Other spellings of number words, with the one that text2num knows.
    spellings: Mapping[str, str] = field(default_factory=dict)
    # Numbers that are also articles or pronouns, and letters that are also words.
    articles: frozenset[str] = frozenset()
    letter_words: frozenset[str] = frozenset()
    # Words that stand for 0 next to another digit.
    zeros: frozenset[str] = frozenset()
    hesitations: frozenset[str] = frozenset()
    # What takes back the words before it.
    corrections: frozenset[str] = frozenset()
    # Hesitations, and whatever else is said between two groups of digits.
    fillers: frozenset[str] = frozenset()
    # How many times the next letter or digit is repeated.
    repeats: Mapping[str, int] = field(default_factory=dict)
    # The same, when it is said after the letter, and what comes before a letter without changing it.
    repeats_after: Mapping[str, int] = field(default_factory=dict)
    letter_prefixes: frozenset[str] = frozenset()
    # What comes before a letter that is only being talked about, as in "with an E".
    letter_mentions: frozenset[str] = frozenset()
    letter_names: Mapping[str, str] = field(default_factory=dict)
    # Letters as a recogniser may write their sound, accents included. They count only among other letters.
    letter_sounds: Mapping[str, str] = field(default_factory=dict)
    # Those of them that are everyday words.
    word_sounds: frozenset[str] = frozenset()
    # What joins a letter to its example, as in "B as in Bravo".
    examples: frozenset[str] = frozenset()
    # The same, but only before a word with a capital.
    name_examples: frozenset[str] = frozenset()
    # What follows a letter, with the combining accent that it adds, if any.
    accents: Mapping[str, str] = field(default_factory=dict)
    signs: Mapping[str, str] = field(default_factory=dict)
    # Ordinary words that are `@` only where an e-mail address is expected.
    doubtful_at: frozenset[str] = frozenset()
    # Remarks that the words of an address are joined.
    unspaced: frozenset[str] = frozenset()
    # What announces a detail, with its label. `none` announces a number that is no identifier.
    number_cues: Mapping[str, str] = field(default_factory=dict)
    number_words: frozenset[str] = frozenset()
    # What follows "number" where it means "how many".
    not_numbered: frozenset[str] = frozenset()
    # What announces letters, with the component that they then are. `name` is a place's or a firm's.
    spelling_cues: Mapping[str, str] = field(default_factory=dict)
    mail_cues: frozenset[str] = frozenset()
    handle_cues: frozenset[str] = frozenset()
    birth_cues: frozenset[str] = frozenset()
    # What may stand between a cue and its detail.
    links: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()
    # The countries whose national telephone numbers are expected.
    regions: tuple[str, ...] = ()
