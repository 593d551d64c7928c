"""What the index holds about a transcript: its passages of words, and its mentions with their sounds.

A change to these keys, or to the folding and the sounds that they rest on, needs a new format version.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.transcript import Entity, Transcript, join_words, walk
from speechner.archive.database import storable
from speechner.archive.packing import columns_of, pack
from speechner.languages.folding import folded, folded_parts
from speechner.languages.people import (
    Person,
    fullest_names,
    is_person,
    is_title,
    listed,
    name_start,
    person_of,
)
from speechner.languages.sounds import sound_key
from speechner.languages.table import language_of

PASSAGE_WORDS = 128
# A passage's keys run on into the next by this many words, so that a phrase is found across their edge.
OVERLAP_WORDS = 24
# The label of capitalised words outside every entity, which may be a name that the tagger missed.
UNTAGGED = ""
# It starts the sound of a word that is part of a name, and not a common word.
PROPER = "*"
# A recogniser may cut one name into this many words.
MAX_PIECES = 3

_MEASURES = frozenset({"amount", "time", "date", "money", "percent", "quantity", "cardinal", "ordinal"})
_SENTENCE_ENDS = frozenset({".", "!", "?", "…", "..."})
_LONGEST_NAME = 12


class Passage(NamedTuple):
    keys: str
    voices: str
    words: bytes


class Name(NamedTuple):
    """A way in which something is written. `sounds` has one key for each word, or is empty."""

    text: str
    language: str
    sounds: str
    keys: str


class Referent(NamedTuple):
    """What a mention stands for. For a person, `key` is the surname."""

    label: str
    key: str
    given: str
    sex: str
    text: str


class Occurrence(NamedTuple):
    node: Entity
    depth: int
    name: Name
    referent: Referent | None
    speaker: str | None


class Terms(NamedTuple):
    passages: list[Passage]
    occurrences: list[Occurrence]
    speakers: set[str]


def is_measure(label: str) -> bool:
    """Whether the label is that of a date or an amount, which have no name."""
    return family(label).lower() in _MEASURES


@lru_cache(maxsize=1 << 18)
def word_key(token: str, language: str) -> str:
    """Its folded parts, joined by hyphens. Keys are joined by spaces, and that of punctuation is empty."""
    return "-".join(folded_parts(token, language))


def voice_key(speaker: str) -> str:
    """A speaker's name as one token of the full-text index."""
    return speaker.encode().hex()


def spoken_words(tokens: Sequence[str], language: str) -> Iterator[tuple[int, str]]:
    """The sound of each word, or of each half of a compound, after the rank of its token."""
    for rank, token in enumerate(tokens):
        for piece in re.split(r"[-‐‑\s]+", re.sub(r"['’]s$", "", token)):
            parts = folded_parts(piece, language)
            # Accents change the sound, so only an abbreviation is read from its folded form.
            written = piece if len(parts) != 1 or parts[0] == folded(piece) else parts[0]
            if parts and (sound := sound_key(written, language)):
                yield rank, sound


def sound_runs(sounds: str) -> set[str]:
    """The keys under which a name is filed: each run of a few words that holds part of a proper name."""
    words = sounds.split()
    runs = (words[at : at + size] for at in range(len(words)) for size in range(1, MAX_PIECES + 1))
    return {"".join(run).replace(PROPER, "") for run in runs if any(word[0] == PROPER for word in run)}


def terms_of(transcript: Transcript) -> Terms:
    language, tokens = language_of(transcript.language).code, transcript.tokens
    keys = [word_key(token, language) for token in tokens]
    columns = columns_of(transcript.words)
    speakers = columns.get("speaker", ())
    passages = []
    for first in range(0, len(tokens), PASSAGE_WORDS):
        stop = first + PASSAGE_WORDS
        voices = sorted(voice_key(storable(name)) for name in set(speakers[first:stop]) if name)
        words = pack({name: column[first:stop] for name, column in columns.items()})
        passages.append(Passage(" ".join(keys[first : stop + OVERLAP_WORDS]), " ".join(voices), words))
    occurrences = list(_occurrences(transcript, keys, storable(language)))
    return Terms(passages, occurrences, {storable(name) for name in set(speakers) if name})


def _occurrences(transcript: Transcript, keys: Sequence[str], language: str) -> Iterator[Occurrence]:
    tokens = transcript.tokens
    capitals = [at for at, token in enumerate(tokens) if token[:1].isupper()]
    nodes = [(node, depth) for node, depth in transcript.nodes() if node.label not in COMPONENTS]
    referents = _referents(transcript, [node for node, _ in nodes], keys, language)
    untagged = [(node, 0) for node in _untagged_names(transcript, capitals, keys)]
    for node, depth in nodes + untagged:
        own = tokens[node.first : node.stop]
        proper = _proper_words(node, own, is_cased=bool(capitals))
        sounds = _sounds(tuple(own), proper, language) if proper else ""
        text = storable(transcript.text_of(node))
        name = Name(text, language, sounds, " ".join(keys[node.first : node.stop]))
        speaker = transcript.speaker_of(node)
        yield Occurrence(node, depth, name, referents.get(id(node)), speaker and storable(speaker))


def _proper_words(node: Entity, tokens: Sequence[str], is_cased: bool) -> frozenset[int]:
    """The ranks of the words that are searched by sound. In `la niche de Médor`, the dog's name alone is."""
    if is_measure(node.label) or len(tokens) > _LONGEST_NAME:
        return frozenset()
    if is_person(node.label) or not is_cased:
        return frozenset(range(len(tokens)))
    named = (child for child, _ in walk(node.children) if family(child.label) == "name")
    capitalised = (rank for rank, token in enumerate(tokens) if token != token.lower())
    return frozenset(capitalised).union(*(range(it.first - node.first, it.stop - node.first) for it in named))


@lru_cache(maxsize=1 << 16)
def _sounds(tokens: tuple[str, ...], proper: frozenset[int], language: str) -> str:
    small = listed("ARTICLES", "PARTICLES")
    keys = [word_key(token, language) for token in tokens]
    return " ".join(
        PROPER * (rank in proper and keys[rank] not in small and not is_title(keys[rank])) + sound
        for rank, sound in spoken_words(tokens, language)
    )


def _untagged_names(transcript: Transcript, capitals: Sequence[int], keys: Sequence[str]) -> Iterator[Entity]:
    """Runs of capitalised words outside every entity. The first word of a sentence is no name by itself."""
    tagged = {at for entity in transcript.entities for at in range(entity.first, entity.stop)}
    free = (at for at in capitals if at not in tagged and len(keys[at]) > 1 and keys[at][:2] != "i-")
    for _, run in groupby(enumerate(free), lambda pair: pair[1] - pair[0]):
        places = [at for _, at in run]
        before = places[0] - 1
        while before >= 0 and not keys[before] and transcript.words[before].text not in _SENTENCE_ENDS:
            before -= 1
        if len(places) > 1 or (before >= 0 and keys[before]):
            yield Entity(UNTAGGED, places[0], places[-1] + 1)


def _referents(
    transcript: Transcript, nodes: Sequence[Entity], keys: Sequence[str], language: str
) -> dict[int, Referent]:
    """By the identity of each node. A person is known by their fullest name in this recording."""
    referents: dict[int, Referent] = {}
    people: list[tuple[Entity, Person]] = []
    written: dict[Person, str] = {}
    for node in nodes:
        if is_person(node.label) and (found := _person(transcript, node, language)):
            people.append((node, found[0]))
            written.setdefault(*found)
            continue
        first = node.first + (node.stop - node.first > 1 and keys[node.first] in listed("ARTICLES"))
        key = " ".join(filter(None, (node.value, node.unit))) or re.sub(
            "[ -]", "", "".join(keys[first : node.stop])
        )
        text = storable(transcript.text_of(node))
        referents[id(node)] = Referent(storable(node.label), storable(key), "", "", text)
    fullest = fullest_names(written)
    for node, person in people:
        full = fullest[person]
        referents[id(node)] = Referent(storable(node.label), *full, storable(written[full]))
    return referents


def _person(transcript: Transcript, node: Entity, language: str) -> tuple[Person, str] | None:
    """The person, and their name as a list shows it."""
    named = [child for child in node.children if family(child.label) == "name"]
    # A role, as in `Marie Dupont, maire de Brest`, is no part of the name.
    roles = [range(*child.span) for child in node.children if child.label not in COMPONENTS]
    places = range(node.first, named[-1].stop if named else node.stop)
    words = [transcript.words[at] for at in places if not any(at in role for role in roles)]
    tokens = [word.text for word in words]
    if len(tokens) > _LONGEST_NAME or not (person := person_of(tokens, language)):
        return None
    if [child.label for child in named] == ["name.first"] and not person.given:
        # A first name alone is nobody's surname.
        person = Person("", person.surname)
    start = name_start(tokens, language) if person.given or not person.sex else 0
    return person, join_words(words[start:])
