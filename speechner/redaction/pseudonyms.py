"""Numbering persons, so that each has one pseudonym in every recording."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript, concatenate, join_words
from speechner.languages.people import is_title, listed
from speechner.languages.personal import phrases_of
from speechner.languages.sounds import sound_key
from speechner.redaction.selection import Target
from speechner.redaction.transcript import Placeholder, label_placeholder
from speechner.redaction.words import is_distinctive, is_person, parts_of
from speechner.values.terms import language_for

# Shorter words sound alike too often: `Léa` and `Lia`, `Li` and `Ly`.
_SHORTEST_BY_SOUND = 5


class _Name(NamedTuple):
    """The words of a name in any order, and the gender that its title or first name shows."""

    words: frozenset[str]
    gender: str | None

    def fits(self, other: "_Name") -> bool:
        """Whether one is a shorter form of the other."""
        genders = {self.gender, other.gender} - {None}
        return len(genders) < 2 and (self.words <= other.words or other.words <= self.words)


def _gender(part: str, kind: str) -> str | None:
    """`kind` is `TITLES` or `NAMES`."""
    return next((gender for gender in ("MALE", "FEMALE") if part in listed(f"{gender}_{kind}")), None)


def _parsed(text: str) -> _Name:
    tokens = from_text(text).tokens
    parts = [part for token in tokens for part in parts_of(token)]
    gender = None
    while parts[1:] and is_title(parts[0]):
        gender = gender or _gender(parts[0], "TITLES")
        del parts[0]
    words = frozenset(map(_by_sound, filter(is_distinctive, parts))) or frozenset(parts or tokens)
    # A first name by itself may be a surname.
    return _Name(words, gender or (_gender(parts[0], "NAMES") if parts[1:] else None))


def _by_sound(part: str) -> str:
    """`Dupont` is `Dupond`. A silent ending still tells `Michèle` from `Michel`."""
    return part if len(part) < _SHORTEST_BY_SOUND else f"{sound_key(part)}/{part[-1] * (part[-1] in 'es')}"


class Pseudonyms:
    """`people` gives, for each number, the forms of that person's name. A form keeps its number for good.

    A short form, such as a surname, goes to the one person whom it fits: first among those of its recording,
    and then among all. If it fits several, it gets a number of its own.
    """

    def __init__(self, people: dict[int, list[str]] | None = None) -> None:
        self.people: dict[int, list[str]] = {}
        self._numbers: dict[_Name, int] = {}
        self._names: dict[int, list[_Name]] = defaultdict(list)
        self._by_word: dict[str, set[int]] = defaultdict(set)
        for number, forms in (people or {}).items():
            self.people[number] = list(forms)
            for form in forms:
                self._index(_parsed(form), number)

    def placeholder(self, transcripts: Sequence[Transcript], targets: Sequence[Target]) -> Placeholder:
        """Number the persons among the targets of one recording. Any other target keeps its label."""
        persons = [target for target in targets if is_person(target.label) and target.label != "pers.coll"]
        if not persons:
            return label_placeholder
        known = {word for target in persons for word in _parsed(target.name).words}
        forms = {target: _form(transcripts[target.line], target, known) for target in persons}
        numbers = self._numbered(dict.fromkeys(forms.values()))
        word = phrases_of(language_for(concatenate(transcripts)).code)[-1].pseudonym
        return lambda target: (
            f"{word} {numbers[forms[target]]}" if target in forms else label_placeholder(target)
        )

    def _numbered(self, forms: Iterable[str]) -> dict[str, int]:
        names = {form: _parsed(form) for form in forms}
        highest = max(self.people, default=0)
        # Full names are settled first, under provisional numbers.
        trial, present, numbers = Pseudonyms(self.people), set[int](), {}
        for form in sorted(names, key=lambda form: (-len(names[form].words), not names[form].gender)):
            numbers[form] = trial._number_of(names[form], present)
            present.add(numbers[form])
            trial._add(form, names[form], numbers[form])
        # New persons are then numbered in the order in which they are first named.
        new = dict.fromkeys(numbers[form] for form in names if numbers[form] > highest)
        final = {number: rank for rank, number in enumerate(new, highest + 1)}
        numbers = {form: final.get(numbers[form], numbers[form]) for form in names}
        for form, number in numbers.items():
            self._add(form, names[form], number)
        return numbers

    def _number_of(self, name: _Name, present: set[int]) -> int:
        sharing = {number for word in name.words for number in self._by_word[word]}
        fitting = {number for number in sharing if self._fits(name, number)}
        known = self._numbers.get(name)
        if known not in present and len(fitting & present) == 1 and (not known or len(name.words) == 1):
            return min(fitting & present)
        return known or (min(fitting) if len(fitting) == 1 else max(self.people, default=0) + 1)

    def _fits(self, name: _Name, number: int) -> bool:
        names = self._names[number]
        fullest = max(names, key=lambda own: len(own.words))
        gender = next((own.gender for own in names if own.gender), None)
        return name.fits(_Name(fullest.words, gender))

    def _add(self, form: str, name: _Name, number: int) -> None:
        if name not in self._numbers:
            self.people.setdefault(number, []).append(form)
            self._index(name, number)

    def _index(self, name: _Name, number: int) -> None:
        self._numbers.setdefault(name, number)
        self._names[number].append(name)
        for word in name.words:
            self._by_word[word].add(number)


def _form(transcript: Transcript, target: Target, known: set[str]) -> str:
    """The name that a target says, with any title before it. A misspelled repeat stands for its source."""
    said = join_words(transcript.words[target.first : target.stop])
    form = said if target.is_repeat and _parsed(said).words <= known else target.name
    before = transcript.words[target.first - 1].text if target.first else ""
    has_title = not before.endswith("'") and _gender("".join(parts_of(before)), "TITLES")
    return f"{before} {form}" if has_title else form
