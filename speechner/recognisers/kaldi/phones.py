"""The numbered phones of a lexicon. Each has four numbers, by its place in the word."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from speechner.recognisers.kaldi.lexicon import Lexicon, Pronunciation

SILENCE = 1
# The one phone of any word that the lexicon lacks.
UNKNOWN_SPEECH = 2
NON_SPEECH = f"{SILENCE}:{UNKNOWN_SPEECH}"
_PLACES = _BEGIN, _INTERNAL, _END, _SINGLETON = range(4)
_PLACE_NAMES = ("begin", "internal", "end", "singleton")


@dataclass(frozen=True)
class Phones:
    names: tuple[str, ...]

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Phones":
        return cls(tuple(sorted({phone for known in lexicon.values() for said in known for phone in said})))

    @cached_property
    def _first_number(self) -> dict[str, int]:
        return {name: UNKNOWN_SPEECH + 1 + len(_PLACES) * rank for rank, name in enumerate(self.names)}

    @property
    def last(self) -> int:
        return UNKNOWN_SPEECH + len(_PLACES) * len(self.names)

    def numbered(self, pronunciation: Pronunciation) -> tuple[int, ...]:
        """A phone that training never heard is left out, so that its word can still be recognised."""
        known = [self._first_number[name] for name in pronunciation if name in self._first_number]
        places = [_BEGIN, *[_INTERNAL] * (len(known) - 2), _END] if len(known) > 1 else [_SINGLETON]
        return tuple(first + place for first, place in zip(known, places, strict=False))

    def sets(self) -> list[str]:
        """The numbers that stand for one sound, and so share the root of a decision tree."""
        speech = (" ".join(str(first + place) for place in _PLACES) for first in self._first_number.values())
        return [str(SILENCE), str(UNKNOWN_SPEECH), *speech]

    def questions(self) -> list[str]:
        """What a tree may ask besides which sound a phone is: where in its word it stands."""
        return [" ".join(str(first + place) for first in self._first_number.values()) for place in _PLACES]

    def word_boundaries(self) -> Iterator[str]:
        yield f"{SILENCE} nonword"
        yield f"{UNKNOWN_SPEECH} singleton"
        for first in self._first_number.values():
            yield from (f"{first + place} {_PLACE_NAMES[place]}" for place in _PLACES)

    def gmm_topology(self) -> list[str]:
        """Three states from left to right."""
        states = [
            f"<State> {state} <PdfClass> {state} <Transition> {state} 0.7 "
            f"<Transition> {state + 1} 0.3 </State>"
            for state in range(3)
        ]
        return self._topology(states)

    def chain_topology(self) -> list[str]:
        """One state, with a class for its first frame and one for the rest. A phone may last one frame."""
        classes = "<ForwardPdfClass> 0 <SelfLoopPdfClass> 1"
        return self._topology([f"<State> 0 {classes} <Transition> 0 0.5 <Transition> 1 0.5 </State>"])

    def _topology(self, states: list[str]) -> list[str]:
        numbers = " ".join(map(str, range(1, self.last + 1)))
        entry = [f"<ForPhones> {numbers} </ForPhones>", *states, f"<State> {len(states)} </State>"]
        return ["<Topology>", "<TopologyEntry>", *entry, "</TopologyEntry>", "</Topology>"]
