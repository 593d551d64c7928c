"""Finding the names that a speaker explains, which a tagger may miss or take for a town."""

from collections.abc import Iterator

from speechner.annotation.transcript import Entity
from speechner.languages.personal import Tokens, phrases_of
from speechner.values.passage import Passage


def find_explained_names(passage: Passage) -> Iterator[Entity]:
    """As in "Nancy, ma belle-sœur" and "Le Goff, en deux mots"."""
    if not passage.language.package:
        return
    (phrases,) = phrases_of(passage.language.code)
    tokens = Tokens(passage.transcript.tokens)
    for patterns, component, mistakes in (
        (phrases.relatives, "name.first", {"loc.adm.town"}),
        (phrases.spelled, "name.last", set()),
    ):
        for span in tokens.find(patterns):
            name = Entity("pers.ind", *span, (Entity(component, *span),))
            roots = passage.roots_over(*passage.terms_over(name))
            if all(root.label in mistakes and root.span == span for root in roots):
                yield name
