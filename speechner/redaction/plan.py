"""Which words and seconds to mask, and the transcript without them."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import groupby

from speechner.annotation.quaero import belongs_to, family
from speechner.annotation.tokens import is_punctuation, plain
from speechner.annotation.transcript import Entity, Transcript, Word, join_words, walk
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import timed

# Alone, these name nobody.
_PARTICLES = frozenset({"des", "les", "van", "von", "der", "den", "del", "ben", "the", "saint", "sainte"})
_TITLES = frozenset(
    {"monsieur", "madame", "mademoiselle", "docteur", "maitre", "mme", "mlle", "mrs", "mister"}
)
_SHORTEST_NAME = 3
# A recogniser spells one name in several ways: Dupont and Dupond are 0.83 alike.
_ALIKE = 0.8


@dataclass(frozen=True)
class Redaction:
    """`stretches` are seconds, in order and apart. `repeats` counts the words masked outside any entity."""

    stretches: list[tuple[float, float]]
    text: str
    entities: int
    repeats: int
    # For each line, the label that hides each word, if any does.
    masks: list[list[str | None]]


def plan_redaction(lines: Sequence[Utterance], types: Collection[str], margin: float) -> Redaction:
    """`lines` are of one recording. A type covers its sub-types, at any depth of the tree."""
    transcripts = [timed(line) for line in lines]
    chosen = [list(_outermost(item.entities, types)) for item in transcripts]
    names = _Names([(item, entity) for item, own in zip(transcripts, chosen, strict=True) for entity in own])
    times, texts, masks, repeats = [], [], [], 0
    for transcript, entities in zip(transcripts, chosen, strict=True):
        hidden = names.found_in(transcript)
        for entity in entities:
            hidden[entity.first : entity.stop] = [entity] * (entity.stop - entity.first)
        repeats += sum(map(bool, hidden)) - sum(entity.stop - entity.first for entity in entities)
        shown: list[Word] = []
        for _, run in groupby(zip(hidden, transcript.words, strict=True), key=lambda pair: id(pair[0])):
            (entity_or_none, *_), words = zip(*run, strict=True)
            if entity_or_none is None:
                shown += words
            else:
                shown.append(Word(f"[{entity_or_none.label}]", glued=words[0].glued))
                times.append(
                    (
                        max(0.0, min(word.start for word in words) - margin),
                        max(word.end for word in words) + margin,
                    )
                )
        texts.append(join_words(shown) + "\n")
        masks.append([entity.label if entity else None for entity in hidden])
    return Redaction(_union(times), "".join(texts), sum(map(len, chosen)), repeats, masks)


def _outermost(entities: Sequence[Entity], types: Collection[str]) -> Iterator[Entity]:
    for entity in entities:
        if any(belongs_to(entity.label.lower(), name.lower()) for name in types):
            yield entity
        else:
            yield from _outermost(entity.children, types)


def _union(times: list[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for start, end in sorted(times):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


@cache
def _parts(token: str) -> tuple[str, ...]:
    """Without case or accents, and cut at hyphens and apostrophes."""
    letters = "".join(
        char for char in unicodedata.normalize("NFD", plain(token)) if not unicodedata.combining(char)
    )
    return (
        () if is_punctuation(token) else tuple(letters.casefold().replace("'", " ").replace("-", " ").split())
    )


class _Names:
    """The names in the masked entities, whole and, for a person, word by word."""

    def __init__(self, masked: Sequence[tuple[Transcript, Entity]]) -> None:
        self._phrases: dict[tuple[str, ...], Entity] = {}
        for transcript, entity in masked:
            for phrase in self._in(transcript, entity):
                if len(phrase) > 1 or (
                    phrase and len(phrase[0]) > 1 and phrase[0] not in _PARTICLES | _TITLES
                ):
                    self._phrases.setdefault(phrase, entity)
        self._lengths = sorted({len(phrase) for phrase in self._phrases})
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word, *others in self._phrases:
            if not others and len(word) > _SHORTEST_NAME + 1:
                self._by_initial[word[0]].append(word)
        self._alike = cache(lambda part: get_close_matches(part, self._by_initial[part[0]], 1, _ALIKE))

    @staticmethod
    def _in(transcript: Transcript, entity: Entity) -> Iterator[tuple[str, ...]]:
        named = [node for node, _ in walk([entity]) if family(node.label) == "name"]
        # Without a `name` node, only a capital tells a name from a role or an amount.
        for node in named or [entity]:
            tokens = [word.text for word in transcript.words[node.first : node.stop]]
            capitals = [token for token in tokens if token[0].isupper()]
            if not named and (entity.children or not (capitals or entity.label.lower().startswith("per"))):
                continue
            yield tuple(part for token in tokens for part in _parts(token))
            if entity.label.lower().startswith(("per", "name")):
                parts = (part for token in capitals or tokens for part in _parts(token))
                yield from ((part,) for part in parts if len(part) >= _SHORTEST_NAME)

    def found_in(self, transcript: Transcript) -> list[Entity | None]:
        """For each word, the entity whose name it repeats."""
        parts = [(part, index) for index, token in enumerate(transcript.tokens) for part in _parts(token)]
        hidden: list[Entity | None] = [None] * len(transcript.words)
        for at, (part, index) in enumerate(parts):
            if transcript.words[index].text[0].isupper() and (alike := self._alike(part)):
                hidden[index] = hidden[index] or self._phrases[(alike[0],)]
            for length in self._lengths:
                run = parts[at : at + length]
                if entity := self._phrases.get(tuple(part for part, _ in run)):
                    hidden[index : run[-1][1] + 1] = [entity] * (run[-1][1] + 1 - index)
        return hidden
