"""Carrying WiNER's coarse human labels as far towards the guide as rules and gazetteers safely can.

What they cannot settle stays open: a label may be a bare family, and the families that WiNER leaves out
are marked as unannotated.
"""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from speechner.annotation.tokens import plain, tokenise
from speechner.annotation.transcript import Entity, Transcript
from speechner.storage.text import read_text

# Besides the families that it has no label for, WiNER marks only the named ones of these.
_UNANNOTATED = frozenset(
    {"components", "func", "amount", "time.date.rel", "time.hour.rel", "pers.coll", "org.adm", "loc.add"}
    | {"prod.media", "prod.rule", "prod.doctr", "prod.award"}
)
_FAMILIES = {
    "Person": "pers",
    "Location": "loc",
    "Organization": "org",
    "Product": "prod",
    "Event": "event",
    "Date": "time.date",
    "Hour": "time.hour",
}
_PLACE_KINDS = {
    "loc.oro": "rue avenue boulevard place route chemin quai autoroute allée impasse",
    "loc.fac": "gare aéroport stade palais château église cathédrale pont hôtel musée parc patinoire",
    "loc.phys.hydro": "lac mer océan golfe",
}
_TITLES = ("m.", "mm.", "mme", "monsieur", "madame", "dr", "docteur", "mgr", "me", "maître", "sir")
_PREPOSITIONS = (
    "à partir de",
    "à partir du",
    "jusqu' en",
    "jusqu' à",
    "jusqu' au",
    "depuis le",
    "dès le",
    "au mois de",
)
_MODIFIERS = (*_PREPOSITIONS, "en", "depuis", "dès", "vers", "à", "au", "avant", "après", "fin", "début")
_OPENERS = {"pers": _TITLES, "time.date": _MODIFIERS, "time.hour": _MODIFIERS}
_RANGE_WORDS = frozenset({"et", "à", "au", "-", "–", "ou"})


def _key(tokens: Sequence[str]) -> str:
    return " ".join(plain(token).lower() for token in tokens)


def read_gazetteer(countries: Path, divisions: Mapping[Path, str]) -> dict[str, str]:
    """Place names with their sub-types. A country wins over a region of its name, and that over a town."""
    lists = [(path, "libelle", label) for path, label in divisions.items()] + [
        (countries, "value", "loc.adm.nat")
    ]
    # The case of INSEE's column names changes from one year to another.
    return {
        _key([word.text for word in tokenise(name)]): label
        for path, column, label in lists
        for row in csv.DictReader(read_text(path).splitlines())
        for heading, name in row.items()
        if str(heading).lower() == column
    }


def completed(sentence: Transcript, gazetteer: Mapping[str, str]) -> Transcript | None:
    """The sentence's roots in Quaero's terms, or None where rules cannot tell how far a time reaches."""
    tokens = sentence.tokens
    roots: list[Entity] = []
    for entity in sentence.entities:
        label = _FAMILIES[entity.label]
        before = tokens[roots[-1].stop if roots else 0 : entity.first]
        if label.startswith("time") and _in_a_range(tokens, entity):
            return None
        opener = next(
            (
                words
                for words in map(str.split, _OPENERS.get(label, ()))
                if _key(before[-len(words) :]).split() == words
            ),
            [],
        )
        if label == "loc":
            label = _place_type(tokens[entity.first : entity.stop], gazetteer)
        roots.append(Entity(label, entity.first - len(opener), entity.stop))
    return replace(sentence, entities=tuple(roots), unannotated=_UNANNOTATED)


def _in_a_range(tokens: Sequence[str], entity: Entity) -> bool:
    """WiNER marks the two ends of `du 3 au 8 mai` apart, and the guide as one."""
    before = tokens[max(0, entity.first - 2) : entity.first]
    return len(before) == 2 and before[1] in _RANGE_WORDS and before[0][0].isdigit()


def _place_type(tokens: Sequence[str], gazetteer: Mapping[str, str]) -> str:
    kinds = (label for label, words in _PLACE_KINDS.items() if tokens[0].lower() in words.split())
    return gazetteer.get(_key(tokens)) or next(kinds, "loc")
