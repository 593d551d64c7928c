"""Copies of labelled sentences with other names in them, so that the model learns contexts and not names."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Entity, Transcript, Word, concatenate
from speechner.experiments.french.sources import find
from speechner.storage.text import read_text

# A component's parent's label and its own.
Slot = tuple[str, str]
TOWN: Slot = ("loc.adm.town", "name")
_ALWAYS_SWAPPED = ("name.first", "name.last", "zip-code", "address-number", "year", "day")
_SWAPPED_SHARE = 0.8
# Most towns are on no other list, and the well-known ones must not be drowned by them.
_LISTED_TOWN_SHARE = 0.4
# Two sentences are joined up to this length, since the model hears short ones together.
_JOINED_WORDS = 40


def _slots(
    entities: Sequence[Entity], words: Sequence[Word], parent: str = ""
) -> Iterator[tuple[Slot, Entity]]:
    """The leaves that any other of their kind could replace, in order."""
    for entity in entities:
        if entity.children:
            yield from _slots(entity.children, words, entity.label)
        elif entity.label in _ALWAYS_SWAPPED:
            yield ("", entity.label), entity
        elif entity.label == "name" and words[entity.first].text[0].isupper():
            yield (parent, entity.label), entity


def town_names(folder: Path) -> list[str]:
    rows = csv.DictReader(read_text(find(folder, "communes.csv")).splitlines())
    return sorted({name for row in rows for key, name in row.items() if str(key).lower() == "libelle"})


class Names:
    """The distinct fillers of each slot in `transcripts`, and a list of `towns`."""

    def __init__(self, transcripts: Iterable[Transcript], towns: Sequence[str]) -> None:
        found: dict[Slot, dict[str, tuple[Word, ...]]] = defaultdict(dict)
        for transcript in transcripts:
            for slot, leaf in _slots(transcript.entities, transcript.words):
                found[slot].setdefault(transcript.text_of(leaf), transcript.words[leaf.first : leaf.stop])
        self._fillers = {slot: list(fillers.values()) for slot, fillers in found.items()}
        self._towns = towns

    def swapped(self, transcript: Transcript, random: np.random.Generator) -> Transcript:
        old, words, gaps = transcript.words, list[Word](), list[int]()

        def copy_until(stop: int) -> None:
            for word in old[len(gaps) : stop]:
                gaps.append(len(words))
                words.append(word)

        for slot, leaf in _slots(transcript.entities, old):
            if slot in self._fillers and random.random() < _SWAPPED_SHARE:
                copy_until(leaf.first)
                first, *rest = self._drawn(slot, random)
                gaps += [len(words)] * (leaf.stop - leaf.first)
                words += [replace(first, glued=old[leaf.first].glued), *rest]
        copy_until(len(old))
        return transcript.rewritten(words, [*gaps, len(words)])

    def _drawn(self, slot: Slot, random: np.random.Generator) -> Sequence[Word]:
        if slot == TOWN and self._towns and random.random() < _LISTED_TOWN_SHARE:
            return tokenise(self._towns[int(random.integers(len(self._towns)))])
        return self._fillers[slot][random.integers(len(self._fillers[slot]))]


def in_pairs(transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
    """The same sentences, with short ones joined two by two."""
    waiting = None
    for transcript in transcripts:
        if waiting and len(waiting.words) + len(transcript.words) <= _JOINED_WORDS:
            yield concatenate([waiting, transcript])
            waiting = None
        else:
            yield from [waiting] if waiting else ()
            waiting = transcript
    yield from [waiting] if waiting else ()
