"""Settling what the rules found with what the tagger found in the same words.

Rules see where a dictated number or name goes on, and a tagger sees what it is and which remarks are in it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from speechner.annotation.quaero import IDENTIFIERS, LABELS, family
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity, walk
from speechner.values.dictated_values import electronic_address_value, spelled_value
from speechner.values.passage import ELECTRONIC_ADDRESS, Passage

_DICTATED = IDENTIFIERS | {ELECTRONIC_ADDRESS}
_ANY_NUMBER = "id.number"


def reconciled(passage: Passage, details: Sequence[Entity]) -> list[Entity]:
    """The details that stand, in order and apart, each as wide as the like entities that it overlaps."""
    details = [detail for detail in details if not _is_overruled(passage, detail)]
    found: list[Entity] = []
    for detail in details:
        settled = detail
        for root in _roots_over(passage, detail):
            if not _holds_several(passage, root, details):
                settled = _completed(passage, settled, root)
        while found and settled.first < found[-1].stop:
            earlier = found.pop()
            label = settled.label if earlier.label == _ANY_NUMBER else earlier.label
            settled = _spanning(label, earlier, settled)
        found.append(settled)
    # Where the tagger agrees, its entity stays, with its components and its confidence.
    roots = {(root.label, root.span): root for root in passage.transcript.entities}
    return [roots.get((entity.label, entity.span), entity) for entity in found]


def _roots_over(passage: Passage, entity: Entity) -> tuple[Entity, ...]:
    return passage.roots_over(*passage.terms_over(entity))


def _is_overruled(passage: Passage, detail: Entity) -> bool:
    """A label of the user's own is never replaced, and a postcode is not taken out of its address."""
    roots = _roots_over(passage, detail)
    if any(node.label not in LABELS and node.label not in IDENTIFIERS for node, _ in walk(roots)):
        return True
    return detail.label in ("id.plate", _ANY_NUMBER) and any(
        root.label == "loc.add.phys" and root.first < detail.first and detail.stop <= root.stop
        for root in roots
    )


def _holds_several(passage: Passage, root: Entity, details: Sequence[Entity]) -> bool:
    """Whether the tagger ran whole telephone numbers or e-mail addresses together."""
    first = bisect_right(details, root.first, key=lambda detail: detail.stop)
    stop = bisect_left(details, root.stop, key=lambda detail: detail.first)
    return stop - first > 1 and all(
        details[rank].label == ELECTRONIC_ADDRESS and electronic_address_value(passage, details[rank])
        for rank in range(first, stop)
    )


def _completed(passage: Passage, detail: Entity, root: Entity) -> Entity:
    is_dictated = root.label in _DICTATED
    if not is_dictated and (detail.label in _DICTATED or family(root.label) != family(detail.label)):
        return detail

    small = passage.words.links - passage.words.doubtful_at

    def says_more(first: int, stop: int) -> bool:
        """More than the "au" before a number, or than the name before its letters."""
        texts = [word.text.lower() for word in passage.transcript.words[first:stop]]
        if is_dictated and _is_whole_telephone(passage, detail):
            terms = passage.terms[slice(*passage.terms_over(Entity("", first, stop)))] if texts else ()
            return any(term.text.isdecimal() for term in terms)
        if is_dictated:
            return any(not is_punctuation(text) and text not in small for text in texts)
        return any(len(text) == 1 and text.isalpha() for text in texts) and _is_spelled(passage, detail)

    first = root.first if says_more(root.first, detail.first) else detail.first
    stop = root.stop if says_more(detail.stop, root.stop) else detail.stop
    wider = Entity(detail.label, first, stop)
    return _spanning(_label(passage, wider, root) if is_dictated else detail.label, detail, wider)


def _is_whole_telephone(passage: Passage, detail: Entity) -> bool:
    found = detail.label == ELECTRONIC_ADDRESS and electronic_address_value(passage, detail)
    return bool(found and found.value[1:].isdecimal())


def _is_spelled(passage: Passage, detail: Entity) -> bool:
    return any(len(word.text) == 1 for word in passage.transcript.words[detail.first : detail.stop])


def _label(passage: Passage, detail: Entity, root: Entity) -> str:
    """The more precise of the two. A tagger that knows no identifier takes each for a telephone number."""
    if root.label not in (_ANY_NUMBER, ELECTRONIC_ADDRESS) or detail.label == _ANY_NUMBER:
        return root.label
    if electronic_address_value(passage, detail):
        return ELECTRONIC_ADDRESS if detail.label == ELECTRONIC_ADDRESS else root.label
    return detail.label if detail.label in IDENTIFIERS or spelled_value(passage, detail) else root.label


def _spanning(label: str, one: Entity, other: Entity) -> Entity:
    """An entity over both. Identifiers have no component, and other details have one over all their words."""
    span = min(one.first, other.first), max(one.stop, other.stop)
    component = one.children[0].label if one.children and label == one.label else "name"
    return Entity(label, *span, () if label in IDENTIFIERS else (Entity(component, *span),))
