"""Finding the masked names in what a recogniser hears of the masked copy."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from speechner.annotation.quaero import family
from speechner.annotation.tokens import from_text, is_punctuation
from speechner.annotation.transcript import Transcript, join_words
from speechner.languages.personal import Tokens, phrases_of
from speechner.languages.sounds import key_likeness, sound_key
from speechner.redaction.common_words import common_uses
from speechner.redaction.lists import LISTED, Lists
from speechner.redaction.plan import Mask, Redaction
from speechner.redaction.words import PARTICLES, is_capitalised, is_distinctive, is_person, parts_of
from speechner.values.terms import language_for

# A word that is written as a name need only be close. Common words must sound all but the same.
_ALIKE_AS_NAME, _ALIKE_AS_WORDS = 0.75, 0.9
# Shorter names sound like too many words, and count only where they sound just the same, as a name.
_FEWEST_SOUNDS = 4
# A recogniser may hear one name as several words: `du pont`.
_MOST_WORDS = 3


class StillHeard(NamedTuple):
    """The masked `name`, and the words that were `heard` for it in the copy, from the second `start`."""

    name: str
    heard: str
    start: float | None

    def __str__(self) -> str:
        spelling = "" if self.heard == self.name else f" as {self.heard!r}"
        return f"{self.name!r} is still heard{spelling}" + (
            "" if self.start is None else f" at {self.start:.2f} s"
        )


def still_heard(plan: Redaction, heard: Transcript, keep: Collection[str] = ()) -> list[StillHeard]:
    """The names that `plan` masks and that `heard`, the transcript of the masked copy, holds in any spelling.

    A phrase of `keep`, or a plainly common word, does not count.
    """
    if not heard.words:
        return []
    language, tokens = language_for(heard).code, heard.tokens
    names = {sound_key(name, language): name for name in masked_names(plan)}
    spellings = {parts_of(name): name for name in masked_names(plan)}
    kept = Lists(keep, ()).marks(heard).kept
    skipped = common_uses(heard) | {
        index for index, token in enumerate(tokens) if kept[index] or is_punctuation(token)
    }
    persons = {index for node, _ in heard.nodes() if is_person(node.label) for index in range(*node.span)}
    determiners = [f"{phrases.determiner}(?P<item>\\S+ )" for phrases in phrases_of(language)]
    nouns = {first for first, _ in Tokens(tokens).find(determiners)}

    @cache
    def nearest(key: str, as_name: bool) -> str | None:
        if len(key) < _FEWEST_SOUNDS:
            return names.get(key) if as_name else None
        score, name = max(((key_likeness(key, own), name) for own, name in names.items()), default=(0.0, ""))
        return name if score >= (_ALIKE_AS_NAME if as_name else _ALIKE_AS_WORDS) else None

    found: list[StillHeard] = []
    reached = 0
    for first, token in enumerate(tokens):
        for stop in range(first + 1, min(first + _MOST_WORDS, len(tokens)) + 1):
            if first < reached or stop - 1 in skipped:
                break
            text = join_words(heard.words[first:stop])
            # The first word of a sentence has a capital whatever it is.
            is_opening = not first or tokens[first - 1] in ".!?…"
            as_name = first in persons or (is_capitalised(token) and not is_opening)
            name = next((spellings[(part,)] for part in parts_of(text) if (part,) in spellings), None)
            if name and stop - first > 1:
                break
            # `Mon mari` sounds like `Marie`, but its determiner shows a common noun.
            if (
                name := name
                or ((as_name or first not in nouns) and nearest(sound_key(text, language), as_name))
                or None
            ):
                found.append(StillHeard(name, text, heard.words[first].start))
                reached = stop
    return found


def masked_names(plan: Redaction) -> list[str]:
    """Each word of the persons' names that it masks, and the capitalised words of other names."""
    return list(dict.fromkeys(name for mask in plan.placed for name in _names(mask)))


def _names(mask: Mask) -> Iterator[str]:
    target = mask.target
    is_name = target.label == LISTED or (is_person(target.label) and target.label != "pers.coll")
    if family(target.label) in ("amount", "time", "id"):
        return
    # Letters stand for the name that they spell. What `--keep` takes out of a name is not masked.
    is_spelled = bool(target.name) and not target.is_repeat and mask.text not in target.name
    tokens = from_text(target.name if is_spelled else mask.text).tokens
    for token in tokens:
        if is_capitalised(token) or (is_name and not any(map(is_capitalised, tokens))):
            for piece in token.split("-"):
                if any(is_distinctive(part) and part not in PARTICLES for part in parts_of(piece)):
                    yield piece
