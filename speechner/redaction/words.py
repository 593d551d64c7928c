"""The words of a name, in the form in which names are compared."""

import re
from collections.abc import Iterable
from functools import lru_cache

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity, Transcript, walk
from speechner.languages.folding import folded
from speechner.languages.table import word_set

FUNCTION_WORDS = word_set("le la les de du des un une au aux et ou en the of and")
_TITLES = word_set("monsieur madame mademoiselle docteur maitre mm mme mmes mlle dr pr mr mrs ms miss mister")
# Each is a name only with a capital, or where it is the whole name.
PARTICLES = word_set("van von der den del di da el al ben saint sainte")
PERSONAL_NAMES = word_set("name.first name.middle name.last name.nickname")
_FEWEST_SPELLED = 3
# As in `D comme Denise`, `D as in David` and `D for David`.
_BEFORE_EXAMPLE = word_set("comme in for like")


@lru_cache(maxsize=1 << 16)
def parts_of(token: str) -> tuple[str, ...]:
    """Without case or accents, and cut at hyphens, apostrophes and the stop of an abbreviation."""
    return () if is_punctuation(token) else tuple(re.sub(r"['-]|\.$", " ", folded(token)).split())


def is_capitalised(token: str) -> bool:
    return token[:1].isupper()


def is_distinctive(part: str) -> bool:
    """Whether it may name someone by itself. An initial does not, but one Chinese character does."""
    is_initial = len(part) == 1 and (part.isascii() or part != part.upper())
    return not is_initial and part not in FUNCTION_WORDS and part not in _TITLES


def tells_something(tokens: Iterable[str]) -> bool:
    """Whether they hold more than titles, articles, initials and punctuation."""
    return any(is_distinctive(part) or part.isdigit() for token in tokens for part in parts_of(token))


def is_person(label: str) -> bool:
    """Other inventories write `PER`, `PERSON` or `personne`."""
    return label.lower().startswith(("per", "name"))


def letters_in(transcript: Transcript, entity: Entity) -> str:
    """The letters that it spells out. A few initials do not count."""
    words = [parts_of(word.text) for word in transcript.words[entity.first : entity.stop]]
    letters = "".join(part for parts in words if all(len(own) == 1 for own in parts) for part in parts)
    has_example = any(part in _BEFORE_EXAMPLE for parts in words for part in parts)
    return letters if letters.isalpha() and (has_example or len(letters) >= _FEWEST_SPELLED) else ""


def spelled_name(transcript: Transcript, entity: Entity) -> str | None:
    """The name that a person's letters spell, after any words of that name that are said whole."""
    if not is_person(entity.label):
        return None
    tokens = [word.text for word in transcript.words[entity.first : entity.stop]]
    values = [node.value for node, _ in walk([entity]) if node.value]
    if not values and not (letters := letters_in(transcript, entity)):
        return None
    whole = [
        token
        for before, token in zip(["", *tokens], tokens, strict=False)
        if is_capitalised(token) and tells_something([token]) and before.lower() not in _BEFORE_EXAMPLE
    ]
    return " ".join([*whole, *(values[:1] or [letters.title()])])


def name_of(transcript: Transcript, entity: Entity) -> str:
    return spelled_name(transcript, entity) or transcript.text_of(entity)
