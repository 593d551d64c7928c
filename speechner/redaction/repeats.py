"""Finding the other places where a masked name is said."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import groupby

from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.transcript import Entity, Transcript, walk
from speechner.redaction.common_words import common_uses
from speechner.redaction.words import (
    FUNCTION_WORDS,
    PARTICLES,
    is_capitalised,
    is_distinctive,
    is_person,
    parts_of,
    spelled_name,
)

# Their entities are made of common words, unless a capital or a `name` node says otherwise.
_UNNAMED_FAMILIES = frozenset({"amount", "time", "func", "id"})
# A recogniser spells one name in several ways: Dupont and Dupond are 0.83 alike.
_ALIKE = 0.8
_SHORTEST_ALIKE = 5

_Phrase = tuple[str, ...]


def _names_in(transcript: Transcript, entity: Entity) -> Iterator[list[str]]:
    """The tokens of each `name` node, then of each run of words that no component explains."""
    if spelled := spelled_name(transcript, entity):
        # The words that help to spell it, as in `D comme Denise`, are no part of the name.
        yield spelled.split()
        return
    tokens = [word.text for word in transcript.words[entity.first : entity.stop]]
    named = [node for node, _ in walk([entity]) if family(node.label) == "name"]
    explained = [False] * len(tokens)
    for node, _ in walk([entity]):
        first, stop = node.first - entity.first, node.stop - entity.first
        if node in named:
            yield tokens[first:stop]
        if node in named or (node.label in COMPONENTS and node is not entity):
            explained[first:stop] = [True] * (stop - first)
    is_individual = is_person(entity.label) and entity.label != "pers.coll"
    is_common = family(entity.label) in _UNNAMED_FAMILIES or entity.label in COMPONENTS
    lower_case_counts = is_individual or not (named or is_common)
    for skipped, run in groupby(zip(explained, tokens, strict=True), key=lambda pair: pair[0]):
        if not skipped:
            own = [token for _, token in run]
            if lower_case_counts:
                yield own
            if not is_individual:
                yield from (list(words) for upper, words in groupby(own, is_capitalised) if upper)


class Names:
    """The names in the masked entities: each one whole and, for a person, word by word."""

    def __init__(self, masked: Sequence[tuple[Transcript, Entity]]) -> None:
        self._phrases: dict[_Phrase, Entity] = {}
        self._capitalised: dict[str, Entity] = {}
        for transcript, entity in masked:
            for tokens in _names_in(transcript, entity):
                self._add(tokens, entity)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        by_initial: dict[str, list[str]] = defaultdict(list)
        for word, *others in self._phrases:
            self._lengths[word].add(1 + len(others))
            if not others and len(word) >= _SHORTEST_ALIKE:
                by_initial[word[0]].append(word)
        self._alike = cache(lambda part: get_close_matches(part, by_initial[part[0]], 1, _ALIKE))

    def _add(self, tokens: Sequence[str], entity: Entity) -> None:
        parts = [(part, is_capitalised(token)) for token in tokens for part in parts_of(token)]
        telling = [rank for rank, (part, _) in enumerate(parts) if is_distinctive(part)]
        # `la Bretagne` is repeated as `en Bretagne`, and initials as they are.
        for own in (parts, parts[telling[0] : telling[-1] + 1]) if telling else (parts,):
            if telling or (len(own) > 1 and all(len(part) == 1 for part, _ in own)):
                self._phrases.setdefault(tuple(part for part, _ in own), entity)
        for rank, (part, upper) in enumerate(parts if is_person(entity.label) else ()):
            if is_distinctive(part) and part not in PARTICLES:
                self._phrases.setdefault((part,), entity)
            # `Le` is an article in `Le Goff`, and a surname in `Minh Le`.
            elif upper and (part in PARTICLES or (part in FUNCTION_WORDS and rank == len(parts) - 1)):
                self._capitalised.setdefault(part, entity)

    def found_in(self, transcript: Transcript) -> list[Entity | None]:
        """For each word, the entity whose name it repeats. A plainly common word repeats none."""
        tokens = transcript.tokens
        parts = [(part, index) for index, token in enumerate(tokens) for part in parts_of(token)]
        is_caseless = not any(map(is_capitalised, tokens))
        hidden: list[Entity | None] = [None] * len(tokens)
        # A longer name comes last, so that it takes one placeholder.
        found = []
        for at, (part, index) in enumerate(parts):
            upper = is_capitalised(tokens[index])
            if upper and part in self._capitalised:
                hidden[index] = self._capitalised[part]
            if (upper or is_caseless) and (alike := self._alike(part)):
                hidden[index] = self._phrases[(alike[0],)]
            for length in self._lengths.get(part, ()):
                run = parts[at : at + length]
                if entity := self._phrases.get(tuple(part for part, _ in run)):
                    found.append((index, run[-1][1] + 1, entity))
        # Masking `pierre` in `un mur en pierre` would tell the listener which name is masked elsewhere.
        single = {first for first, stop, _ in found if stop - first == 1 and tokens[first].islower()}
        common = common_uses(transcript) if single or (is_caseless and any(hidden)) else set()
        for index in common:
            hidden[index] = None
        for first, stop, entity in sorted(found, key=lambda match: match[1] - match[0]):
            if first not in common or stop - first > 1:
                hidden[first:stop] = [entity] * (stop - first)
        return hidden
