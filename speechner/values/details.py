"""A personal detail that a rule has found, and what each rule is given."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from speechner.annotation.transcript import Entity, Transcript
from speechner.languages.dictation import Dictation
from speechner.languages.table import Language
from speechner.values.terms import Term

ELECTRONIC_ADDRESS = "loc.add.elec"


@dataclass(frozen=True)
class Passage:
    """A tagged transcript, with its terms and the words of its language."""

    transcript: Transcript
    terms: list[Term]
    language: Language
    words: Dictation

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
