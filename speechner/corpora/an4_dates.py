"""Finding the day, month and year in a date of birth, as AN4's speakers say it."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from num2words import num2words

from speechner.annotation.transcript import Entity

_MONTHS = "january february march april may june july august september october november december"
_LINKS = frozenset({"of", "the"})


def _said(number: int, form: str = "cardinal") -> str:
    return num2words(number, to=form).replace("-", " ")


def _readings(number: int) -> set[str]:
    """`seven`, `oh seven`; `twenty seven`, `two seven`."""
    return {_said(number), " ".join(_said(int(digit)) for digit in f"{number:02d}")}


@cache
def _phrases() -> dict[str, set[str]]:
    names = _MONTHS.split()
    spelled = {" ".join(name[:length]) for name in names for length in range(3, len(name) + 1)}
    short_years = {
        reading for year in range(100) for reading in _readings(year) if year > 9 or " " in reading
    }
    centuries = ("", "nineteen ", "one nine ", "nineteen hundred ", "nineteen hundred and ")
    return {
        "month": {*names, *spelled, *(reading for month in range(1, 13) for reading in _readings(month))},
        "day": {reading for day in range(1, 32) for reading in (*_readings(day), _said(day, "ordinal"))},
        "year": {century + year for century in centuries for year in short_years},
    }


def date_components(tokens: Sequence[str]) -> tuple[Entity, ...]:
    """The first reading that fits, the American order first. None may fit: the date then has no component."""
    content = [index for index, token in enumerate(tokens) if token not in _LINKS]
    for order in (("month", "day", "year"), ("day", "month", "year")):
        for first_cut, second_cut in combinations(range(1, len(content)), 2):
            parts = content[:first_cut], content[first_cut:second_cut], content[second_cut:]
            said = [" ".join("zero" if tokens[at] == "oh" else tokens[at] for at in part) for part in parts]
            if all(phrase in _phrases()[label] for label, phrase in zip(order, said, strict=True)):
                return tuple(
                    Entity(label, part[0], part[-1] + 1) for label, part in zip(order, parts, strict=True)
                )
    return ()
