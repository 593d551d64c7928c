"""How dates, hours and amounts are said in English."""

from speechner.languages.dictation import phrase_table
from speechner.languages.table import word_set
from speechner.languages.values import SIGNS, ValueWords, numbered

_MONTHS = """
    january|jan february|feb march|mar april|apr may june|jun july|jul august|aug september|sep|sept
    october|oct november|nov december|dec
"""
_ABBREVIATED = word_set("jan feb mar apr jun jul aug sep sept oct nov dec")
_DATES = {
    "": "the, on, of, from, since, by, for, around, before, after, as of, during, early, late, mid, back, "
    "the end, the beginning, the start, month of, day of, at, morning, afternoon, evening, "
    "spring, summer, autumn, fall, winter",
    "?": "the last, the next, year of the",
    "0": "oh, o",
    "1": "a",
    "TO": "to, until, till, through",
    "BETWEEN": "between",
    "AND": "and",
    "D-2": "day before yesterday",
    "D-1": "yesterday",
    "D0": "today",
    "D1": "tomorrow",
    "D2": "day after tomorrow",
    "LAST": "last, this past",
    "NEXT": "next",
    "COMING": "this coming",
    "THIS": "this",
    "IN": "in",
    "AGO": "ago",
    "DAY": "day",
    "DAYS": "days",
    "WEEK": "week",
    "WEEKS": "weeks",
    "MONTH": "month",
    "MONTHS": "months",
    "YEAR": "year",
    "YEARS": "years",
}
_HOURS = {
    "": "at, the, in, a, by, around, about, before, since, sharp, minute, minutes, this, last, of",
    "0": "oh, o",
    "TO": "to, until, till",
    "FROM": "from, between",
    "AND": "and",
    "H": "o'clock, o clock, hours, h",
    "NOON": "noon, midday, 12 noon",
    "MIDNIGHT": "midnight, 12 midnight",
    "HALF": "half",
    "QUARTER": "quarter",
    "PAST": "past, after",
    "AM": "am, a m, a . m, a.m.",
    "PM": "pm, p m, p . m, p.m.",
    "MORNING": "morning",
    "EVENING": "afternoon, evening",
    "NIGHT": "night, tonight",
}
_AMOUNTS = {
    "": "of",
    "?": "dozen, dozens, tens, hundreds, thousands, millions, billions, few, several, couple, many, thirds, "
    "or, to, between, out of, times, lot",
    "POINT": "point",
    "X1000": "grand",
    "X100000": "lakh, lakhs",
    "X10000000": "crore, crores",
    "PER": "per",
    "A": "a, an",
    "AND": "and",
    "MINUS": "minus, negative",
    "HALF": "half",
    "QUARTER": "quarter, quarters",
    "X1000000": "million",
    "X1000000000": "billion, bn",
    "X1000000000000": "trillion",
    "U:EUR": "euro, euros",
    "U:USD": "dollar, dollars, buck, bucks, us dollars, us $",
    "U:CAD": "canadian dollar, canadian dollars",
    "U:AUD": "australian dollar, australian dollars",
    "U:GBP": "pounds sterling, quid",
    "U:pound": "pound, pounds",
    "U:CHF": "swiss franc, swiss francs",
    "U:JPY": "yen",
    "U:franc": "franc, francs",
    "U:cent": "cent, cents",
    "U:penny": "penny, pence, p",
    "U:%": "percent, per cent",
    "U:°": "degree, degrees",
    "U:°C": "degrees celsius, degrees centigrade",
    "U:°F": "degrees fahrenheit",
    "U:km": "kilometre, kilometres, kilometer, kilometers",
    "U:m": "metre, metres, meter, meters",
    "U:cm": "centimetre, centimetres, centimeter, centimeters",
    "U:mm": "millimetre, millimetres, millimeter, millimeters",
    "U:mi": "mile, miles",
    "U:yd": "yard, yards",
    "U:ft": "foot, feet, ft",
    "U:in": "inch, inches",
    "U:m²": "square metre, square metres, square meter, square meters",
    "U:km²": "square kilometres, square kilometers",
    "U:ft²": "square feet",
    "U:mi²": "square miles",
    "U:m³": "cubic metres, cubic meters",
    "U:ha": "hectare, hectares",
    "U:acre": "acre, acres",
    "U:km/h": "kilometres per hour, kilometers per hour, kilometres an hour, kilometers an hour, kph",
    "U:mph": "miles per hour, miles an hour, mph",
    "U:t": "tonne, tonnes",
    "U:ton": "ton, tons",
    "U:kg": "kilo, kilos, kilogram, kilograms",
    "U:g": "gram, grams",
    "U:mg": "milligram, milligrams",
    "U:lb": "lb, lbs",
    "U:oz": "ounce, ounces, oz",
    "U:L": "litre, litres, liter, liters",
    "U:mL": "millilitre, millilitres, milliliter, milliliters",
    "U:gal": "gallon, gallons",
    "U:kW": "kilowatt, kilowatts",
    "U:MW": "megawatt, megawatts",
    "U:kWh": "kilowatt hours",
    "U:s": "seconds",
    "U:min": "minute, minutes",
    "U:h": "hour, hours",
    "U:day": "day, days",
    "U:week": "week, weeks",
    "U:month": "month, months",
    "U:year": "year, years",
}

VALUES = ValueWords(
    dates=phrase_table(_DATES)
    | (months := numbered("M", _MONTHS, 1))
    | {f"mid-{name}": month for name, month in months.items()}
    | {f"{name} .": month for name, month in months.items() if name in _ABBREVIATED}
    | numbered("W", "monday tuesday wednesday thursday friday saturday sunday", 0),
    hours=phrase_table(_HOURS),
    amounts=SIGNS | phrase_table(_AMOUNTS),
    day_first={"us": False, "gb": True, "ie": True, "au": True, "nz": True, "in": True},
    paired_years=True,
    adjective_first=True,
    minutes_first=True,
    pounds_near=phrase_table(
        {
            "lb": "weigh, weighs, weighed, weighing, weight, heavy, heavier, lighter, overweight, ounces",
            "pound": "of, lose, lost, gain, gained, baby",
        }
    ),
)
