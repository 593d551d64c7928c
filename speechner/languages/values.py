"""The words in which a language says dates, hours and amounts, each with the symbol that it stands for.

Phrases are written as in `languages.dictation`. An empty symbol marks a word that changes nothing, and `?`
one that rules out a value. The modules of `speechner.values` list the other symbols.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


def numbered(prefix: str, names: str, first: int) -> dict[str, str]:
    """Symbols such as `M1` and `M2`, for names in their order. A bar separates the forms of one name."""
    forms = (name.split("|") for name in names.split())
    return {form: f"{prefix}{rank}" for rank, own in enumerate(forms, first) for form in own}


@dataclass(frozen=True, eq=False)
class ValueWords:
    dates: Mapping[str, str] = field(default_factory=dict)
    hours: Mapping[str, str] = field(default_factory=dict)
    amounts: Mapping[str, str] = field(default_factory=dict)
    decimal_mark: str = "."
    # Whether 03/04 is the third of April, by region. The empty region is for all others. None is unsure.
    day_first: Mapping[str, bool | None] = field(default_factory=dict)
    # "Nineteen eighty-four".
    paired_years: bool = False
    # "Last week", and not "semaine dernière".
    adjective_first: bool = False
    # "Ten past six".
    minutes_first: bool = False
    # The first hour that is taken as said when nothing names the part of the day.
    first_plain_hour: int = 13
    # Counts of days that are idioms for weeks.
    vague_days: frozenset[int] = frozenset()
    # Words near which "pounds" may not be money, with the unit that they then have.
    pounds_near: Mapping[str, str] = field(default_factory=dict)


# Signs and abbreviations that every language writes alike.
SIGNS = {
    **{sign: f"U:{code}" for sign, code in {"€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY"}.items()},
    **{code.lower(): f"U:{code}" for code in ("EUR", "USD", "GBP", "CHF", "CAD", "JPY")},
    **{unit.lower(): f"U:{unit}" for unit in ("%", "°", "km", "m", "cm", "mm", "kg", "g", "mg", "t", "ha")},
    **{unit.lower(): f"U:{unit}" for unit in ("L", "mL", "cL", "h", "min", "s", "kW", "MW", "kWh", "GB")},
    **{"km / h": "U:km/h", "m / s": "U:m/s", "° c": "U:°C", "° f": "U:°F", "k": "X1000", "/": "PER"},
    **{"m2": "U:m²", "m²": "U:m²", "km2": "U:km²", "km²": "U:km²", "m3": "U:m³", "m³": "U:m³"},
    **{"-": "MINUS", "−": "MINUS", ",": "PER", ".": "PER"},
}
