"""Telling which mentions name one person, such as `Dupont`, `madame Dupont` and `Marie Dupont`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from speechner.annotation.quaero import family
from speechner.languages.folding import folded_parts
from speechner.languages.table import LANGUAGES

MALE, FEMALE = "m", "f"
_PERSON_FAMILIES = frozenset({"pers", "per", "person", "personne"})


class Person(NamedTuple):
    """A name in folded form. `given` holds the first names, and `sex` is empty unless the name tells it."""

    surname: str
    given: str = ""
    sex: str = ""


@cache
def listed(*topics: str) -> frozenset[str]:
    """The words of these lists in every language, since a name keeps its form abroad."""
    lists = (getattr(language.rules("people"), topic) for language in LANGUAGES for topic in topics)
    return frozenset().union(*lists)


def is_person(label: str) -> bool:
    """Whether the label is that of one person, in Quaero's inventory or another."""
    return family(label).lower() in _PERSON_FAMILIES and label != "pers.coll"


def is_title(part: str) -> bool:
    return part in listed("MALE_TITLES", "FEMALE_TITLES", "OTHER_TITLES")


def is_first_name(part: str) -> bool:
    return part in listed("MALE_NAMES", "FEMALE_NAMES")


def name_start(tokens: Sequence[str], language: str | None = None) -> int:
    """Where the name begins, after any title or description: 2 for `le président Macron`."""
    parts = ["".join(folded_parts(token, language)) for token in tokens]
    start = max((at + 1 for at, part in enumerate(parts[:-1]) if is_title(part)), default=0)
    capital = next((at for at in range(start, len(tokens)) if tokens[at][:1].isupper()), start)
    particles = listed("PARTICLES") - listed("ARTICLES")
    while capital > start and (parts[capital - 1] in particles or is_first_name(parts[capital - 1])):
        capital -= 1
    return capital


def person_of(tokens: Sequence[str], language: str | None = None) -> Person | None:
    """The name that these tokens give, or None if they hold no word."""
    start = name_start(tokens, language)
    titles = {part for token in tokens[:start] for part in folded_parts(token, language)}
    words = [parts for token in tokens[start:] if (parts := folded_parts(token, language))]
    if not words:
        return None
    *before, last = words
    # `Dupont's` names Dupont.
    surname = "".join(last[:-1] if len(last) > 1 and last[-1] == "s" else last)
    before = [parts for parts in before if "".join(parts) not in listed("PARTICLES")]
    given = [part for parts in before for part in parts]
    first = given[0] if given else ""
    sexes = ((MALE, "MALE"), (FEMALE, "FEMALE"))
    by_title = (sex for sex, name in sexes if titles & listed(f"{name}_TITLES"))
    by_name = (sex for sex, name in sexes if first in listed(f"{name}_NAMES"))
    # A middle initial comes and goes.
    given = [part for part in given if len(part) > 1] or given
    return Person(surname, " ".join(given), next(by_title, "") or next(by_name, ""))


def may_be(short: Person, full: Person) -> bool:
    """Whether `short` could be a way of naming `full`, if their surnames agree."""
    if short.sex and full.sex and short.sex != full.sex:
        return False
    said, known = short.given.split(), full.given.split()
    if not said or said == known or said == [part[0] for part in known][: len(said)]:
        return True
    # `Giscard d'Estaing` is `Valéry Giscard d'Estaing`, but `Pierre Dupont` is not `Jean-Pierre Dupont`.
    return said == known[-len(said) :] and not is_first_name(said[0])


def fullest_names(people: Iterable[Person]) -> dict[Person, Person]:
    """For each name, the fullest one that names the same person. A name that fits two people stays apart."""
    by_surname = defaultdict(set)
    for person in people:
        by_surname[person.surname].add(person)
    fullest: dict[Person, Person] = {}
    for namesakes in by_surname.values():
        # A name can only be short for one that starts a word with the same letter, or it has no first name.
        distinct: dict[str, list[Person]] = defaultdict(list)
        for person in sorted(namesakes, key=lambda it: (-len(it.given), not it.sex, it)):
            fits = [other for other in distinct[person.given[:1]] if may_be(person, other)]
            same = [other for other in fits if person.given and other.given == person.given]
            fullest[person] = (same or fits)[0] if len(same or fits) == 1 else person
            if fullest[person] == person:
                for initial in {"", *(part[0] for part in person.given.split())}:
                    distinct[initial].append(person)
    return fullest
