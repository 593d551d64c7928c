"""Amounts, as a plain decimal and a unit.

The symbols are numbers; `X1000000` for a million, and so on; `U:` before a unit; `HALF`, `QUARTER`, `MINUS`,
`POINT`, `AND` and `PER`; and `A` for an article that may count as one.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from speechner.annotation.transcript import Entity
from speechner.languages.values import ValueWords
from speechner.values.passage import Passage
from speechner.values.symbols import OTHER, Symbol, Value, line_of, reading_of, value_words_of, widest_value
from speechner.values.terms import Term

_NUMBER = r"\d+(?:\.\d+)?"
_FRACTION = r"AND[ ](?:[A1][ ])?(?:HALF|QUARTER)"
_CURRENCY = r"[A-Z]{3}"
_AMOUNT = re.compile(
    rf"""
    (?:(?:\*|PER|A(?=\ \*))\ )*
    (?P<minus>MINUS\ )?
    (?:U:(?P<currency>{_CURRENCY})\ )?
    (?P<count>(?:(?:{_NUMBER}|A|HALF|QUARTER|X\d+|{_FRACTION})\ )+)
    (?:(?P<adjective>\*\ )?U:(?P<unit>\S+)\ (?P<rest>{_FRACTION}\ |(?:AND\ )?\d+\ (?:U:\S+\ )?)?)?
    (?:(?:\*|PER|(?<=[^\dX]\ )A)\ (?:(?:\*|PER|A|AND|U:\S+)\ )*)?
    """,
    re.VERBOSE,
)
_SHARES = {"HALF": Decimal("0.5"), "QUARTER": Decimal("0.25")}
# The smaller unit that may follow one, and how many of it there are in the larger.
_SMALLER = {
    "m": ("cm", 100),
    "kg": ("g", 1000),
    "ft": ("in", 12),
    "h": ("min", 60),
    "min": ("s", 60),
    "GBP": ("penny", 100),
    "franc": ("cent", 100),
}
_BESIDE = re.compile(rf"{_NUMBER}|X\d+|U:\S+|POINT|AND|A|HALF|QUARTER")
_MOST_DIGITS = 18
_LONGEST_WORD = 32
_LOCAL_DOLLARS = {"ca": "CAD", "au": "AUD", "nz": "NZD"}


def amount_value(passage: Passage, entity: Entity) -> Value | None:
    words = value_words_of(passage.language)
    if not (reading := reading_of(passage, entity, words.amounts, lambda term: _written(term, words))):
        return None
    components = {child.label: child for child in entity.children}
    if "range-mark" in components:
        return None
    units = {"pound": _pounds(passage, entity, words), "USD": _LOCAL_DOLLARS.get(passage.region, "USD")}

    def parse(symbols: list[Symbol]) -> Value | None:
        return _read(line_of(list(_joined(symbols, passage.terms))), units, counted="object" in components)

    found = widest_value(passage, entity, reading, parse, _BESIDE)
    if found and not found.unit and "unit" in components:
        unit = passage.transcript.text_of(components["unit"])
        # A tagger may take a scale for a unit, as in "fifteen grand".
        return found if unit.lower() in words.amounts else Value(found.value, unit)
    return found


def _pounds(passage: Passage, entity: Entity, words: ValueWords) -> str:
    """Money, unless a word close by says that they are a weight, or may be."""
    first, stop = passage.terms_over(entity)
    before = (
        term.text for term in passage.terms[max(0, first - 4) : first] if term.text not in words.amounts
    )
    near = (*before, *(term.text for term in passage.terms[stop - 1 : stop + 1]))
    return min((words.pounds_near[text] for text in near if text in words.pounds_near), default="GBP")


def _written(term: Term, words: ValueWords) -> str | None:
    """The symbols of a number, which may be joined to its unit, as in `10km`, `1m72` or `demi-heure`."""
    if not re.search("[0-9-]", term.text):
        return None
    if len(term.text) > _LONGEST_WORD or re.fullmatch(r"[0-9]+(?:e|er|ere|eme|nd|st|rd|th)s?", term.text):
        return "?"
    if term.spoken and term.text in ("100", "1000") and " " not in term.written and "-" not in term.written:
        return f"X{term.text}"
    pieces = re.findall(r"[0-9]+(?:[.,][0-9]+)*|k?m[23]$|[^0-9-]+", term.text)
    if term.spoken:
        return term.text.replace(",", ".") if len(pieces) == 1 and len(term.text) <= _MOST_DIGITS else "?"
    symbols = [
        _decimal(piece, words.decimal_mark) if piece[0].isdecimal() else words.amounts.get(piece, OTHER)
        for piece in pieces
    ]
    has_number = term.text[0].isdecimal() or (symbols and OTHER not in symbols)
    return " ".join(filter(None, symbols)) if has_number else None


def _decimal(text: str, mark: str) -> str:
    group = "." if mark == "," else ","
    if re.fullmatch(rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{mark}]\d+)?", text):
        text = text.replace(group, "")
    text = text.replace(",", ".")
    return text if re.fullmatch(_NUMBER, text) and len(text) <= _MOST_DIGITS else "?"


def _joined(symbols: Sequence[Symbol], terms: Sequence[Term]) -> Iterator[Symbol]:
    """With the groups of `1 250 000` as one number."""
    held = None
    for symbol in symbols:
        if (
            held
            and not (terms[held.first].spoken or terms[symbol.first].spoken)
            and re.fullmatch(r"[1-9]\d{0,14}", held.text)
            and len(terms[held.first].text) <= 3
            and re.fullmatch(r"\d{3}(?:\.\d+)?(?: U:\S+)?", symbol.text)
        ):
            held = Symbol(held.text + symbol.text, held.first, symbol.stop)
            continue
        if held:
            yield held
        held = symbol
    if held:
        yield held


def _read(line: str, units: dict[str, str], *, counted: bool) -> Value | None:
    line = re.sub(r"(?<![\d.])(\d+) POINT (\d+)(?![.\d])", r"\1.\2", line)
    # Next to a currency, m is a million.
    line = re.sub(rf"(U:{_CURRENCY} {_NUMBER}) U:m\b", r"\1 X1000000", line)
    line = re.sub(rf"U:m (?=U:{_CURRENCY})", "X1000000 ", line)
    match = _AMOUNT.fullmatch(f"{line} ")
    if not match or (number := _count(match["count"].strip())) is None or number >= 10**_MOST_DIGITS:
        return None
    unit = match["currency"] or (None if counted and match["adjective"] else match["unit"])
    if match["count"] in ("A ", "HALF ", "QUARTER ") and (not unit or match["adjective"]):
        return None
    unit = unit and units.get(unit, unit)
    rest = (match["rest"] or "").split()
    if rest and rest[-1] in _SHARES:
        number += _SHARES[rest[-1]]
    elif rest:
        smaller, size = _SMALLER.get(unit or "") or (
            "cent",
            100 if re.fullmatch(_CURRENCY, unit or "") else 0,
        )
        part, *named = rest[rest[0] == "AND" :]
        # "Un kilo cinq" is a kilo and a half.
        is_ambiguous = size == 1000 and len(part) < 3 and not named
        if (
            len(part) > 3
            or is_ambiguous
            or int(part) >= size
            or named not in ([], [f"U:{smaller}"])
            or number % 1
        ):
            return None
        # An hour and twenty minutes is no decimal number of hours.
        if int(part) * 1000 % size:
            number, unit = number * size + int(part), smaller
        else:
            number += Decimal(part) / size
    return Value(f"{(-number if match['minus'] else number).normalize():f}", unit)


def _count(line: str) -> Decimal | None:
    """A number with its fractions and scales, such as `2 AND A HALF X1000000`."""
    line = re.sub(r"^A (?=\d|HALF)|(?<=AND )[A1] |(?<=HALF) A|(?<=QUARTER) A", "", line)
    line = re.sub(r"^A\b", "1", line)
    groups = re.fullmatch(rf"(?:({_NUMBER}) ?)?(?:(AND )?(HALF|QUARTER) ?)?((?:X\d+ ?)*)(.*)", line)
    if not groups:
        return None
    whole, added, share, scales, rest = groups.groups()
    if not whole and not share and scales.split()[:1] not in (["X100"], ["X1000"]):
        return None
    number, scale = Decimal(whole or 1), 1
    if share:
        number = number + _SHARES[share] if added else number * _SHARES[share]
    for symbol in scales.split():
        scale *= int(symbol[1:])
    if not rest:
        return number * scale
    if scale > 1 and rest in ("AND HALF", "AND QUARTER"):
        return (number + _SHARES[rest.split()[1]]) * scale
    # "Un million deux" means 1.2 million, so only thousands may follow.
    smaller = _count(rest) if scale >= 10**6 else None
    return number * scale + smaller if smaller and 1000 <= smaller < scale else None
