"""What each rule is given: a tagged transcript, read in its language."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from speechner.annotation.transcript import Entity, Transcript
from speechner.languages.dictation import Dictation
from speechner.languages.table import Language
from speechner.values.terms import Term, dictation_of, language_for, terms_of

ELECTRONIC_ADDRESS = "loc.add.elec"


@dataclass(frozen=True)
class Passage:
    """A tagged transcript, with its terms and the words of its language."""

    transcript: Transcript
    terms: list[Term]
    language: Language
    words: Dictation

    @classmethod
    def of(cls, transcript: Transcript) -> "Passage":
        language = language_for(transcript)
        return cls(transcript, terms_of(transcript.words, language), language, dictation_of(language))

    @property
    def region(self) -> str:
        """`gb` if its language is `en-GB`."""
        return "".join(re.split("[-_]", (self.transcript.language or "").lower())[1:2])

    def terms_over(self, entity: Entity) -> tuple[int, int]:
        """The first term that shares a word with an entity, and the one after the last."""
        return (
            bisect_right(self.terms, entity.first, key=lambda term: term.stop),
            bisect_left(self.terms, entity.stop, key=lambda term: term.first),
        )

    def text_at(self, index: int) -> str:
        return self.terms[index].text if 0 <= index < len(self.terms) else ""

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """The words that some terms cover."""
        return self.terms[first].first, self.terms[stop - 1].stop

    def roots_over(self, first: int, stop: int) -> tuple[Entity, ...]:
        """The tagger's entities that share a word with some terms."""
        start, end = self.span(first, stop)
        roots = self.transcript.entities
        return roots[
            bisect_right(roots, start, key=lambda root: root.stop) : bisect_left(
                roots, end, key=lambda root: root.first
            )
        ]

    def entity(self, label: str, first: int, stop: int, component: str | None = "name") -> Entity:
        """An entity over some terms, with one component over them all."""
        span = self.span(first, stop)
        return Entity(label, *span, (Entity(component, *span),) if component else ())
