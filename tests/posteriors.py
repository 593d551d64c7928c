"""A few tagged sentences, their units, and posteriors that spell a given text."""

import numpy as np

from speechner.annotation.inline import from_inline
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.units import BLANK, Units

TEXT = [
    from_inline(line)
    for line in (
        "la mairie de <loc> <name> brest </name> </loc>",
        "voici <pers> lina morvan </pers> de <loc> <name> paris </name> </loc>",
        "l' été à <loc> <name> brest </name> </loc> est beau",
        "le zoo du kiwi",
    )
]
UNITS = {"characters": Units.characters(TEXT), "subwords": Units.subwords(TEXT, 60)}


def heard(units, tagged, sureness=0.99, instead=None):
    """Each unit, then a blank. `instead` maps a character to one that sounds a little likelier."""
    rows = []
    for unit in units.encode(from_inline(tagged)):
        for current in (unit, BLANK):
            row = np.full(len(units), (1 - sureness) / (len(units) - 1))
            row[current] = sureness
            if rival := (instead or {}).get(units.meanings[current]):
                row[current], row[units.meanings.index(rival)] = 0.4 * sureness, 0.6 * sureness
            rows.append(row)
    return Posteriors(np.log(rows), frame_seconds=0.1)
