"""Giving a sentence the names of other sentences, so that a tagger reads the context as well."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from speechner.annotation.transcript import Entity, Transcript, Word

# By a component and its parent. Little but the name tells a country from a company, so those stay.
_SWAPPED = {("name.first", "pers.ind"), ("name.last", "pers.ind"), ("name", "loc.adm.town")}
_LONGEST = 3


class NameSwaps:
    """Each name of `transcripts` is drawn as often as any other, however common it is there."""

    def __init__(self, transcripts: Iterable[Transcript]) -> None:
        names: dict[str, dict[tuple[Word, ...], None]] = defaultdict(dict)
        for transcript in transcripts:
            for node in _names_in(transcript):
                if transcript.words[node.first].text.istitle():
                    names[node.label][transcript.words[node.first : node.stop]] = None
        self._names = {label: list(own) for label, own in names.items()}

    def swapped(self, transcript: Transcript, random: np.random.Generator) -> Transcript:
        parts: list[Sequence[Word]] = [[word] for word in transcript.words]
        for node in _names_in(transcript):
            if (names := self._names.get(node.label)) and not transcript.words[node.first].glued:
                first, *rest = names[random.integers(len(names))]
                name = [replace(first, glued=False), *rest]
                if transcript.text_of(node).islower():
                    name = [replace(word, text=word.text.lower()) for word in name]
                parts[node.first : node.stop] = [name, *[()] * (node.stop - node.first - 1)]
        words = [word for part in parts for word in part]
        return transcript.rewritten(words, list(accumulate(map(len, parts), initial=0)))


def _names_in(transcript: Transcript) -> Iterator[Entity]:
    """Initials and names that are spelled out are left alone."""
    for parent, _ in transcript.nodes():
        for node in parent.children:
            if (node.label, parent.label) in _SWAPPED and not node.children:
                words = [word.text for word in transcript.words[node.first : node.stop]]
                if len(words) <= _LONGEST and all(len(part) > 1 for part in "-".join(words).split("-")):
                    yield node
