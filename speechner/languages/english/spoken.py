"""How English numbers, units and abbreviations are read aloud."""

import re

from speechner.languages.spoken_rules import (
    CAPITAL,
    CURRENCY_BEFORE,
    GLUE,
    LETTER,
    LONGEST_NUMBER,
    MINUS,
    ROMAN,
    SURE_ROMAN,
    UNIT_END,
    WORD_END,
    Reader,
    Rule,
    Said,
    any_of,
    roman_value,
    spelled,
    unspaced,
)

_MONTHS = "January February March April May June July August September October November December"
# `*` stands for the plural's s.
_CURRENCIES = {"$": "dollar*", "€": "euro*", "£": "pound*", "¥": "yen"}
# `pounds` is left out, as it may be a weight.
_CURRENCY_NOUNS = {"dollar": "$", "euro": "€"}
_UNITS = _CURRENCIES | {
    "km/h": "kilometer* per hour",
    "mph": "mile* per hour",
    "°C": "degree* celsius",
    "°F": "degree* fahrenheit",
    "°": "degree*",
    "%": "percent",
    "¢": "cent*",
    "km": "kilometer*",
    "m": "meter*",
    "cm": "centimeter*",
    "mm": "millimeter*",
    "km²": "square kilometer*",
    "m²": "square meter*",
    "kg": "kilogram*",
    "g": "gram*",
    "mg": "milligram*",
    "ml": "milliliter*",
    **dict.fromkeys(("lb", "lbs"), "pound*"),
    "oz": "ounce*",
    "min": "minute*",
    "MB": "megabyte*",
    "GB": "gigabyte*",
    "GHz": "gigahertz",
}
_SPELLINGS = {
    "mr": "mister",
    "mrs": "missus",
    "dr": "doctor",
    "st": "saint",
    "jr": "junior",
    "vs": "versus",
    "etc": "et cetera",
    "pm": "p m",
    "km": "kilometers",
    "kg": "kilograms",
    "%": "percent",
    "‰": "per mille",
    "&": "and",
    "@": "at",
    "$": "dollars",
    "€": "euros",
    "£": "pounds",
    "¥": "yen",
    "²": "squared",
    "³": "cubed",
}
_FRACTIONS = {
    "1/2": "one half",
    "1/3": "one third",
    "2/3": "two thirds",
    "1/4": "one quarter",
    "3/4": "three quarters",
}
_SOVEREIGNS = "Charles|Edward|Elizabeth|George|Henry|James|John|Louis|Paul|Philip|Pius|Richard|William"
_DAY, _MONTH = "(?P<day>3[01]|[12][0-9]|0?[1-9])", "(?P<month>1[0-2]|0?[1-9])"
_NUMBER = (
    r"(?P<number>(?P<whole>[1-9]\d{0,2}(?:(?:,\d{3}){1,3}|(?: 000){1,3})(?!\d)|\d+)(?:\.(?P<decimals>\d+))?)"
)
_SCALES = "thousand|million|billion|trillion"
_SHORT_SCALES = {"k": "thousand", "m": "million", "bn": "billion"}
_MERIDIEM = rf"(?P<meridiem>(?i:[ap](?:\s?\.\s?)?m)){WORD_END}"


def _one_by_one(digits: str, zero: str = "zero") -> str:
    return " ".join(zero if digit == "0" else spelled(int(digit), "en") for digit in digits)


def _digits(digits: str) -> str:
    if len(digits) > LONGEST_NUMBER or (digits[0] == "0" and len(digits) > 1):
        return _one_by_one(digits, "oh")
    return spelled(int(digits), "en")


def _year(digits: str) -> str:
    is_year = len(digits) == 4 and "1100" <= digits < "2100"
    return spelled(int(digits), "en", "year") if is_year else _digits(digits)


def _ordinal(digits: str) -> str:
    return spelled(int(digits.replace(",", "")), "en", "ordinal")


def _amount(match: re.Match[str]) -> dict[str, str]:
    whole, decimals, scale = re.sub(r"\D", "", match["whole"]), match["decimals"], match["scale"] or ""
    symbol = unspaced(match["unit"] or "")
    symbol = _CURRENCY_NOUNS.get(symbol.lower().removesuffix("s"), symbol)
    has_cents = symbol in _CURRENCIES and len(decimals or "") in (1, 2) and not scale
    decimals = decimals.ljust(2, "0") if has_cents else decimals
    singular = whole == "1" and not scale and (has_cents or not decimals)
    unit = _UNITS.get(symbol, "").replace("*", "" if singular else "s")
    number = _digits(whole) if unit or decimals or whole != match["whole"] else _year(whole)
    if has_cents and int(decimals):
        cents = spelled(int(decimals), "en")
        coin = ("penny", "pence") if symbol == "£" else ("cent", "cents")
        change = coin[decimals != "01"]
        number, unit = (cents, change) if whole == "0" else (number, f"{unit} {cents} {change}")
    elif decimals and not has_cents:
        number += f" point {_one_by_one(decimals)}"
    return {"number": number, "scale": _SHORT_SCALES.get(scale.lower(), scale), "unit": unit}


def _time(match: re.Match[str]) -> Said:
    minutes, meridiem = match["minutes"], match["meridiem"]
    on_the_hour = "" if meridiem else "o'clock" if int(match["hour"]) <= 12 else "hundred"
    return {
        "hour": spelled(int(match["hour"]), "en"),
        "minutes": _digits(minutes) if minutes and minutes != "00" else on_the_hour,
        "meridiem": f"{meridiem[0]} m" if meridiem else "",
    }


def _date(match: re.Match[str]) -> Said:
    return f"{_MONTHS.split()[int(match['month']) - 1]} {_ordinal(match['day'])} {_year(match['year'])}"


def _decade(match: re.Match[str]) -> Said:
    return re.sub("y$", "ie", _year(match["decade"])) + "s"


def _sovereign(match: re.Match[str]) -> Said:
    return {"name": match["name"], "numeral": f"the {_ordinal(str(roman_value(match['numeral'])))}"}


_RULES: list[Rule] = [
    # A tag may cut `Hollis's` after the name. It is one word all the same.
    (rf"{LETTER}++\s'{GLUE}[sS]{WORD_END}", lambda match: unspaced(match[0])),
    (r"(?:\d{3}-){1,2}\d{4}(?!\d)", lambda match: _one_by_one(match[0].replace("-", ""), "oh")),
    (rf"{_MONTH}\s?/\s?{_DAY}\s?/\s?(?P<year>\d{{4}}|\d\d)(?!\d)", _date),
    (rf"{_DAY}\s?/\s?{_MONTH}\s?/\s?(?P<year>\d{{4}}|\d\d)(?!\d)", _date),
    (rf"(?P<year>\d{{4}})-{_MONTH}-{_DAY}(?!\d)", _date),
    (
        rf"(?P<name>{any_of(_MONTHS.split())}) {_DAY}(?!\w|[.,:]\d)",
        lambda match: {"name": match["name"], "day": _ordinal(match["day"])},
    ),
    (rf"(?P<hour>1[0-2]|0?\d)(?:[:.](?P<minutes>[0-5]\d))?\s?{_MERIDIEM}", _time),
    (rf"(?P<hour>2[0-4]|[01]?\d):(?P<minutes>[0-5]\d)(?!\d)(?:\s?{_MERIDIEM})?", _time),
    (rf"(?P<rank>[1-9][\d,]{{0,9}})(?i:st|nd|rd|th){WORD_END}", lambda match: _ordinal(match["rank"])),
    (rf"(?P<decade>(?:[12]\d\d|[1-9])0)'?s{WORD_END}", _decade),
    (rf"(?P<name>{_SOVEREIGNS}) (?P<numeral>(?!I\b){ROMAN}){WORD_END}", _sovereign),
    (rf"(?<=World War )I{WORD_END}", "one"),
    (rf"{SURE_ROMAN}{WORD_END}", lambda match: spelled(roman_value(match[0]), "en")),
    (r"(?<=\d\s)1/2(?!\d)", "and a half"),
    (rf"{any_of(_FRACTIONS)}(?!\d|\s?/)", lambda match: _FRACTIONS[unspaced(match[0])]),
    (
        rf"{CURRENCY_BEFORE}{_NUMBER}(?:\s?(?P<scale>{_SCALES}|(?<=\d)(?:[kKmM]|bn))\b)?",
        lambda match: " ".join(_amount(match).values()),
    ),
    (
        rf"(?=[\d,]{{1,15}}\.\d\d?\s){_NUMBER}(?P<scale>)\s(?P<unit>(?i:(?:dollar|euro)s?)){WORD_END}",
        _amount,
    ),
    (
        rf"{_NUMBER}(?:\s(?P<scale>{_SCALES})\b)?(?:\s?(?P<unit>{any_of(_UNITS)}){UNIT_END})?",
        _amount,
    ),
    (MINUS, "minus"),
    (r"\+", "plus"),
    ("=", "equals"),
    (r"(?:#|[nN]\s?°|No\t\.)(?=\s?\d)", "number"),
    (rf"(?:{CAPITAL}\.){{2,}}", lambda match: match[0].replace(".", "")),
    (rf"(?<=[a-z] )St\b\.?+(?!\s{CAPITAL})", "street"),
]
SPOKEN = Reader(_RULES, _SPELLINGS)

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TEN_AND_UP = f"ten|{_TEENS}|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_BELOW_HUNDRED = rf"(?:{_TEN_AND_UP}|{_ONES}){WORD_END}"
_MONEY, _COIN = "dollar|euro|pound", "(?:cents?|pence|penny)"
_AFTER_CURRENCY = "(?:" + "|".join(f"(?<={noun} )|(?<={noun}s )" for noun in _MONEY.split("|")) + ")"
_AFTER_TEEN = "(?:" + "|".join(rf"(?<=\b{teen} )" for teen in _TEENS.split("|")) + ")"


def _thousand_as_hundreds(match: re.Match[str]) -> Said:
    return _TEENS.split("|")[_ONES.split("|").index(match["hundreds"])]


# Applied one after the other. Four digits may be a year or a count, so counts take the form of years.
MERGES = (
    Reader(
        [
            (rf"(?:(?<=hundred )|(?<=thousand )|(?<=million ))and(?= {_BELOW_HUNDRED})", ""),
            (rf"(?<!')a(?= (?:hundred|thousand|million|billion){WORD_END})", "one"),
            (rf"per cent{WORD_END}", "percent"),
            (rf"(?:kilo|centi|milli)?(?:met|lit)res?{WORD_END}", lambda match: match[0].replace("re", "er")),
            (rf"{_AFTER_CURRENCY}and(?= {_BELOW_HUNDRED}(?: (?:{_ONES}))? {_COIN}\b)", ""),
            (rf"zero(?= (?:{_ONES}|zero|oh){WORD_END})", "oh"),
        ]
    ),
    Reader(
        [
            (rf"one thousand (?P<hundreds>{_ONES})(?= hundred{WORD_END})", _thousand_as_hundreds),
            (rf"two thousand(?= (?:{_TEN_AND_UP}){WORD_END})", "twenty"),
            (
                rf"(?P<hour>{_BELOW_HUNDRED}) (?P<meridiem>am){WORD_END}",
                lambda match: {"hour": match["hour"], "meridiem": "a m"},
            ),
            (
                rf"(?P<unit>(?:{_MONEY})s?) (?P<change>{_BELOW_HUNDRED}(?: (?:{_ONES}))?)"
                rf"(?: {_COIN}{WORD_END})++",
                lambda match: {"unit": match["unit"], "change": match["change"]},
            ),
        ]
    ),
    Reader(
        [
            (rf"{_AFTER_TEEN}hundred(?= (?:{_TEN_AND_UP}){WORD_END})", ""),
            (rf"{_AFTER_TEEN}hundred(?= (?:{_ONES}){WORD_END})", "oh"),
        ]
    ),
)
