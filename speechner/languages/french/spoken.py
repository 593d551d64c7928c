"""How French numbers, units and abbreviations are read aloud."""

import re

from speechner.languages.spoken_rules import (
    CAPITAL,
    CURRENCY_BEFORE,
    GLUE,
    LONGEST_NUMBER,
    MINUS,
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

_MONTHS = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
# `*` stands for the plural's s.
_CURRENCIES = {"€": "euro*", "$": "dollar*", "£": "livre*", "¥": "yen*", "EUR": "euro*", "USD": "dollar*"}
_UNITS = _CURRENCIES | {
    "km/h": "kilomètre* heure",
    "m/s": "mètre* par seconde",
    "°C": "degré* celsius",
    "°F": "degré* fahrenheit",
    "°": "degré*",
    "%": "pour cent",
    "km": "kilomètre*",
    "m": "mètre*",
    "cm": "centimètre*",
    "mm": "millimètre*",
    **dict.fromkeys(("km²", "km2"), "kilomètre* carré*"),
    **dict.fromkeys(("m²", "m2"), "mètre* carré*"),
    **dict.fromkeys(("m³", "m3"), "mètre* cube*"),
    "ha": "hectare*",
    "t": "tonne*",
    "kg": "kilo*",
    "g": "gramme*",
    "mg": "milligramme*",
    "l": "litre*",
    "cl": "centilitre*",
    "ml": "millilitre*",
    "h": "heure*",
    **dict.fromkeys(("min", "mn"), "minute*"),
    "s": "seconde*",
    "kW": "kilowatt*",
    "MW": "mégawatt*",
    "MHz": "mégahertz",
    "GHz": "gigahertz",
    "Mo": "mégaoctet*",
    "Go": "gigaoctet*",
    "M€": "million* d'euros",
    **dict.fromkeys(("Md€", "Mds€"), "milliard* d'euros"),
}
_SPELLINGS = {
    "mr": "monsieur",
    "mme": "madame",
    "mmes": "mesdames",
    "mlle": "mademoiselle",
    "mlles": "mesdemoiselles",
    "dr": "docteur",
    "mgr": "monseigneur",
    "st": "saint",
    "ste": "sainte",
    "bd": "boulevard",
    "etc": "et cetera",
    "km": "kilomètres",
    "kg": "kilos",
    "pourcent": "pour cent",
    "pourcents": "pour cent",
    "%": "pour cent",
    "‰": "pour mille",
    "&": "et",
    "@": "arobase",
    "€": "euros",
    "$": "dollars",
    "£": "livres",
    "¥": "yens",
    "²": "au carré",
    "³": "au cube",
}
_FRACTIONS = {
    "1/2": "un demi",
    "1/3": "un tiers",
    "2/3": "deux tiers",
    "1/4": "un quart",
    "3/4": "trois quarts",
}
# Common counted nouns, then the endings that are nearly always feminine.
_FEMININE = re.compile(
    r"""\s(?!(?:mille|comité|silence|portefeuille|cimetière|squelette|bastion)s?\b)(?:
        (?i:heure|minute|seconde|semaine|nuit|foi(?=s)|personne|femme|victime|équipe|entreprise|école|classe
          | commune|région|maison|chambre|pièce|place(?!\s[dA-Z])|salle|tonne|livre(?=s?\ssterling)|page|ligne
          | voix|manche|étape|course|balle|part|partie|œuvre|oeuvre|langue|espèce|île|loi|étoile|chanson
          | saison|dose|offre|plainte|porte|table|boîte|carte|photo|note|réponse|victoire|défaite|tasse)
      | [a-zà-ÿ]{1,20}(?:tion|sion|ité|iété|ance|ence|ette|elle|ille|euse|trice|ière|née|ure)
    )s?\b""",
    re.VERBOSE,
)
_STREET = re.compile(
    r"\b(?:rue|ruelle|chemin|avenue|boulevard|route|impasse|allée|place|quai|cours|lieu-dit|postal)\b",
    re.IGNORECASE,
)
_NUMBERED = "Charles|Henri|Louis|Philippe|Georges?|Pie|Paul|Léon|Mohammed|(?i:chapitre|titre|tome|acte|livre)"
_BEFORE_NAME = rf"(?=\s(?:de\s|l[ea]\s)?{CAPITAL}[^\W\dA-Z_])"
_DAY, _MONTH = "(?P<day>3[01]|[12][0-9]|0?[1-9])", "(?P<month>1[0-2]|0?[1-9])"
_WHOLE = r"(?P<whole>[1-9]\d{0,2}(?:(?: \d{3}){1,3}|(?:\.\d{3}){1,3})(?!\d)|\d+)"
_NUMBER = rf"(?P<number>{_WHOLE}(?:(?P<mark>[.,])(?P<decimals>\d+))?)"
_SCALE = r"(?P<scale>(?:million|milliard)s?\b)"


def _cardinal(number: int, feminine: bool = False) -> str:
    words = spelled(number, "fr")
    return f"{words}e" if feminine and words.endswith("un") else words


def _ordinal(number: int, feminine: bool = False) -> str:
    if number == 1:
        return "première" if feminine else "premier"
    # num2words keeps the plural's s: `quatre-vingtsième`.
    return re.sub("(vingt|cent|million)sième$", r"\1ième", spelled(number, "fr", "ordinal"))


def _digits(digits: str, feminine: bool = False) -> str:
    significant = digits.lstrip("0")
    if len(significant) > LONGEST_NUMBER:
        return " ".join(_cardinal(int(digit)) for digit in digits)
    zeros = "zéro " * (len(digits) - len(significant))
    return zeros + (_cardinal(int(significant), feminine) if significant else "")


def _inflected(unit: str, whole: str) -> str:
    return unit.replace("*", "" if whole.lstrip("0") in ("", "1") else "s")


def _price(whole: str, number: str, unit: str, decimals: str) -> dict[str, str]:
    """`12,5 €` is said `douze euros cinquante`, and `0,50 €` is said `cinquante centimes`."""
    cents = decimals.ljust(2, "0").lstrip("0")
    if cents and not whole.strip("0") and unit in ("euro", "franc"):
        return {"number": _digits(cents), "unit": _inflected("centime*", cents)}
    return {"number": number, "unit": f"{unit} {_digits(cents)}"}


def _price_with_noun(match: re.Match[str]) -> Said:
    whole = re.sub(r"\D", "", match["whole"])
    unit = _inflected(f"{match['unit'].lower().removesuffix('s')}*", whole)
    return _price(whole, _digits(whole), unit, match["decimals"])


def _price_around_symbol(match: re.Match[str]) -> Said:
    whole = match["whole"]
    return " ".join(_price(whole, _digits(whole), _inflected("euro*", whole), match["decimals"]).values())


def _amount(match: re.Match[str]) -> dict[str, str]:
    whole, decimals, scale = re.sub(r"\D", "", match["whole"]), match["decimals"], match["scale"]
    symbol = unspaced(match["unit"] or "")
    unit = _inflected(_UNITS.get(symbol, ""), whole)
    noun = f" {unit} sterling" if symbol == "£" else f" {unit}"
    feminine = _FEMININE.match(noun) if unit else _FEMININE.match(match.string, match.end())
    number = _digits(whole, feminine=bool(feminine) and not scale)
    if symbol in _CURRENCIES and decimals and len(decimals) <= 2 and not scale:
        return _price(whole, number, unit, decimals)
    if decimals:
        mark = "virgule" if match["mark"] == "," or unit or scale else "point"
        number += f" {mark} " + " ".join(map(_digits, [decimals] if len(decimals) <= 3 else decimals))
    if scale and unit:
        unit = ("d'" if unit[0] in "eh" else "de ") + _UNITS[symbol].replace("*", "s")
    return {"number": number, "scale": scale or "", "unit": unit}


def _amount_after_symbol(match: re.Match[str]) -> Said:
    return " ".join(_amount(match).values())


def _time(match: re.Match[str]) -> Said:
    hour, minutes = int(match["hour"]), int(match["minutes"] or 0)
    return {
        "hour": _cardinal(hour, feminine=True),
        "unit": "heures" if hour > 1 else "heure",
        "minutes": _cardinal(minutes, feminine=True) if minutes else "",
    }


def _date(match: re.Match[str]) -> dict[str, str]:
    day = int(match["day"])
    return {
        "day": "premier" if day == 1 else _cardinal(day),
        "month": _MONTHS.split()[int(match["month"]) - 1],
        "year": _digits(match["year"]),
    }


def _postcode(match: re.Match[str]) -> Said:
    """`39310 Lamoura` is said in two groups. With a space it may be a count, unless a street comes first."""
    digits = unspaced(match[0])
    in_address = _STREET.search(match.string, max(0, match.start() - 60), match.start())
    if digits[0] == "0" or (digits[2] != "0" and (in_address or digits == match[0])):
        return f"{_digits(digits[:2])} {'mille' if digits[2:] == '000' else _digits(digits[2:])}"
    return _digits(digits)


def _rank(match: re.Match[str]) -> Said:
    numeral, ending = unspaced(match["numeral"]), match["ending"].lower()
    number = int(numeral) if numeral.isdigit() else roman_value(numeral)
    return _ordinal(number, feminine=not ending.endswith("er")) + (match["plural"] or "")


def _sovereign(match: re.Match[str]) -> Said:
    number = roman_value(match["numeral"])
    return {"name": match["name"], "numeral": "premier" if number == 1 else _cardinal(number)}


_RULES: list[Rule] = [
    (r"0[1-9](?:[.-]?\d\d){4}(?!\d)", lambda match: " ".join(map(_digits, re.findall(r"\d\d", match[0])))),
    (rf"{_DAY}\s?/\s?{_MONTH}\s?/\s?(?P<year>\d{{4}}|\d\d)(?!\d)", _date),
    (rf"{_DAY}[.-]{_MONTH}[.-](?P<year>\d{{4}})(?!\d)", _date),
    (rf"(?P<year>\d{{4}})-{_MONTH}-{_DAY}(?!\d)", lambda match: " ".join(_date(match).values())),
    (rf"0?1(?=\s(?i:{any_of(_MONTHS.split())})\b)", "premier"),
    (rf"0[2-9](?=\s(?i:{any_of(_MONTHS.split())})\b)", lambda match: _cardinal(int(match[0]))),
    (
        rf"(?P<hour>\d\d?)\s?(?P<unit>(?i:heures?|h))(?:\s?(?P<minutes>[0-5]\d)(?!\d)|{WORD_END})",
        _time,
    ),
    (r"(?P<hour>2[0-4]|[01]?\d)(?P<unit>:)(?P<minutes>[0-5]\d)(?!\d)", _time),
    (rf"\d\d ?\d{{3}}(?=\s(?!{any_of(_UNITS)}{WORD_END}){CAPITAL})", _postcode),
    (rf"(?P<numeral>[1I])(?P<ending>i?er|i?[èe]re|re|ER|[ÈE]RE)(?P<plural>s)?{WORD_END}", _rank),
    (rf"(?P<numeral>1) (?P<ending>er|re)(?P<plural>s)?{WORD_END}", _rank),
    (rf"(?:2|II)n?d(?P<ending>e?s?){WORD_END}(?<!2d)", lambda match: f"second{match['ending']}"),
    (
        rf"(?P<numeral>[1-9]\d{{0,2}} 000|[1-9]\d{{0,8}}|{SURE_ROMAN}|[VX])"
        rf"(?P<ending>-?(?i:i?[èe]me)|[eè]|(?<=\d) ème|E(?=\sSIÈCLE))(?P<plural>s)?{WORD_END}",
        _rank,
    ),
    (rf"(?P<name>{_NUMBERED}) (?P<numeral>[IVX])(?![\w'-]|\s\.\s{CAPITAL}\w\b)", _sovereign),
    (rf"{SURE_ROMAN}{WORD_END}", lambda match: _cardinal(roman_value(match[0]))),
    (r"(?<=\d\s)1/2(?!\d)", "et demi"),
    (rf"{any_of(_FRACTIONS)}(?!\d|\s?/)", lambda match: _FRACTIONS[unspaced(match[0])]),
    (
        rf"(?P<number>{_WHOLE}[.,](?P<decimals>\d\d?))\s?(?P<unit>(?i:(?:euro|dollar|franc)s?)){WORD_END}",
        _price_with_noun,
    ),
    (rf"(?P<whole>\d+){GLUE}€{GLUE}(?P<decimals>\d\d)(?![.,]?\d)", _price_around_symbol),
    (rf"{CURRENCY_BEFORE}{_NUMBER}(?:\s{_SCALE})?", _amount_after_symbol),
    (
        rf"{_NUMBER}(?:\s{_SCALE})?(?:\s?(?P<unit>{any_of(_UNITS)}){UNIT_END})?",
        _amount,
    ),
    (r"(?<=[\dhH]\s)/(?=\s\d{1,3}\b)", "sur"),
    (MINUS, "moins"),
    (r"\+", "plus"),
    ("=", "égale"),
    (r"[nN]\s?°|(?:[nN][oO]|No\t\.)(?=\s?\d)", "numéro"),
    (r"°\s?C\b", "degrés celsius"),
    (rf"km\s?/\s?h{WORD_END}", "kilomètres heure"),
    (
        r"(?:av|apr)\s?\.\s?J\.-?C\.",
        lambda match: f"{'avant' if match[0][1] == 'v' else 'après'} jésus christ",
    ),
    (rf"(?:{CAPITAL}\.){{2,}}", lambda match: match[0].replace(".", "")),
    (rf"(?<![.-])M(?:\.(?!-)|{_BEFORE_NAME})", "monsieur"),
    (rf"MM(?:\.|{_BEFORE_NAME})", "messieurs"),
    (rf"Me{_BEFORE_NAME}", "maître"),
    (rf"Pr(?:\.|{_BEFORE_NAME})", "professeur"),
    (r"[aA]rt\.(?=\s\d)", "article"),
]
SPOKEN = Reader(_RULES, _SPELLINGS)

_HUNDREDS = "|deux|trois|quatre|cinq|six|sept|huit|neuf"
_TEENS = "onze|douze|treize|quatorze|quinze|seize|dix sept|dix huit|dix neuf"


def _hundreds_as_thousand(match: re.Match[str]) -> Said:
    """`dix neuf` before `cent` is `mille neuf`."""
    return "mille " + _HUNDREDS.split("|")[_TEENS.split("|").index(match[0])]


def _after(*words: str) -> str:
    return "(?:" + "|".join(rf"(?<=\b{word} )" for word in words) + ")"


_TENS = ("vingt", "trente", "quarante", "cinquante", "soixante")
_NUMBER_WORD = rf"(?:un{_HUNDREDS}|dix|{_TEENS}|{'|'.join(_TENS)})"
_BELOW_HUNDRED = rf"{_NUMBER_WORD}(?: (?:et )?{_NUMBER_WORD}){{0,3}}"
# Applied one after the other. A lone `une` stays: confusing the two articles is a real error.
MERGES = (
    Reader(
        [
            (rf"(?:vingt|cent)s{WORD_END}", lambda match: match[0][:-1]),
            (rf"mil(?= (?:\w+ )?cents?{WORD_END})", "mille"),
            (rf"kilogrammes?{WORD_END}", lambda match: match[0].replace("gramme", "")),
            (rf"{_after('kilomètre', 'kilomètres')}(?:par|à l')\s?heure{WORD_END}", "heure"),
        ]
    ),
    Reader(
        [
            (rf"{_after(*(f'{ten} et' for ten in _TENS), 'vingt', 'cent', 'mille')}une{WORD_END}", "un"),
            (rf"(?<!vingt )(?<!soixante )(?<!et )(?:{_TEENS})(?= cent{WORD_END})", _hundreds_as_thousand),
        ]
    ),
    Reader(
        [
            (
                rf"(?P<unit>euros?) (?:et )?+(?P<cents>{_BELOW_HUNDRED})(?: centimes?{WORD_END})++",
                lambda match: {"unit": match["unit"], "cents": match["cents"]},
            ),
        ]
    ),
)
