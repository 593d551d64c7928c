"""Giving entities their values."""

from collections.abc import Callable
from dataclasses import replace

from speechner.annotation.quaero import IDENTIFIERS
from speechner.annotation.transcript import Entity, Transcript
from speechner.values.amounts import amount_value
from speechner.values.dates import date_value
from speechner.values.dictated_values import electronic_address_value, identifier_value, spelled_value
from speechner.values.hours import hour_value
from speechner.values.passage import ELECTRONIC_ADDRESS, Passage
from speechner.values.symbols import Value

_READERS: dict[str, Callable[[Passage, Entity], Value | None]] = {
    "time.date.abs": date_value,
    "time.date.rel": date_value,
    "time.hour.abs": hour_value,
    # "Demain matin" names a day, and no hour.
    "time.hour.rel": lambda passage, entity: hour_value(passage, entity) or date_value(passage, entity),
    "amount": amount_value,
    ELECTRONIC_ADDRESS: electronic_address_value,
    **dict.fromkeys(IDENTIFIERS, identifier_value),
    **dict.fromkeys(("pers.ind", "loc.adm.town", "loc.oro", "org.ent"), spelled_value),
}


def with_values(transcript: Transcript) -> Transcript:
    """Work out what dates, hours, amounts, electronic addresses, identifiers and spelled names stand for.

    Args:
        transcript: Words with their trees. Its language is guessed if it names none. Words such as
            "tomorrow" need its `date`.

    Returns:
        The same trees. Each entity of those kinds has a new `value` and `unit`, or none where it is unsure.
    """
    if not any(node.label in _READERS for node, _ in transcript.nodes()):
        return transcript
    passage = Passage.of(transcript)

    def valued(entity: Entity) -> Entity:
        children = tuple(map(valued, entity.children))
        if entity.label not in _READERS:
            return replace(entity, children=children)
        found = None if _shares_a_number(passage, entity) else _READERS[entity.label](passage, entity)
        value, unit = found or (None, None)
        return replace(entity, children=children, value=value, unit=unit)

    return replace(transcript, entities=tuple(map(valued, transcript.entities)))


def _shares_a_number(passage: Passage, entity: Entity) -> bool:
    """Whether one spoken number runs on into another entity, as in "en deux mille" "trois personnes"."""
    return len(passage.roots_over(*passage.terms_over(entity))) > 1
