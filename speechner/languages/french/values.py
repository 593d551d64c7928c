"""How dates, hours and amounts are said in French."""

from speechner.languages.dictation import phrase_table
from speechner.languages.values import SIGNS, ValueWords, numbered

_MONTHS = "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre"
_DATES = {
    "": "le, la, l', en, de, du, d', des, depuis, vers, pour, avant, apres, a partir, a compter, jusqu', "
    "debut, fin, mi, courant, mois de, mois d', en date, au cours, matin, soir, apres-midi, "
    "printemps, ete, automne, hiver",
    "?": "là",
    "TO": "a, au",
    "BETWEEN": "entre",
    "AND": "et",
    "D-2": "avant-hier, avant hier",
    "D-1": "hier",
    "D0": "aujourd'hui",
    "D1": "demain",
    "D2": "apres-demain, apres demain",
    "LAST": "dernier, derniere, passe, passee",
    "NEXT": "prochain, prochaine",
    "THIS": "ce, cet, cette",
    "IN": "dans",
    "AGO": "il y a, y a",
    "DAY": "jour",
    "DAYS": "jours",
    "WEEK": "semaine",
    "WEEKS": "semaines",
    "MONTH": "mois, mois-ci",
    "YEAR": "an, annee, annee-ci",
    "YEARS": "ans, annees",
}
_HOURS = {
    "": "le, la, l', de, du, d', des, vers, pour, avant, apres, depuis, a partir, jusqu', aux alentours, "
    "sur le coup, environ, pile, precises, minute, minutes, min, ce, cet, cette, dans",
    "TO": "a",
    "FROM": "entre",
    "AND": "et",
    "H": "h, heure, heures",
    "NOON": "midi",
    "MIDNIGHT": "minuit",
    "HALF": "demi, demie",
    "QUARTER": "quart, 1 quart",
    "MINUS": "moins",
    "MORNING": "matin, mat, matinee",
    "EVENING": "soir, soiree, apres-midi, apres midi, aprem",
    "NIGHT": "nuit",
}
_AMOUNTS = {
    "": "de, d', moins de, moins d', au moins",
    "?": "dizaine, dizaines, douzaine, douzaines, quinzaine, vingtaine, trentaine, quarantaine, "
    "cinquantaine, soixantaine, centaine, centaines, millier, milliers, quelques, plusieurs, tiers, moitie, "
    "ou, entre, sur, fois",
    "POINT": "virgule",
    "PER": "par, l', le, la",
    "AND": "et",
    "MINUS": "moins",
    "HALF": "demi, demie",
    "QUARTER": "quart, quarts",
    "X1000000": "million, millions",
    "X1000000000": "milliard, milliards, md, mds",
    "U:EUR": "euro, euros",
    "U:USD": "dollar, dollars",
    "U:CAD": "dollar canadien, dollars canadiens",
    "U:AUD": "dollar australien, dollars australiens",
    "U:GBP": "livre sterling, livres sterling",
    "U:CHF": "franc suisse, francs suisses",
    "U:JPY": "yen, yens",
    "U:franc": "franc, francs",
    "U:cent": "centime, centimes",
    "U:%": "pour cent, pourcent, pourcents",
    "U:°": "degre, degres",
    "U:°C": "degre celsius, degres celsius",
    "U:km": "kilometre, kilometres",
    "U:m": "metre, metres",
    "U:cm": "centimetre, centimetres",
    "U:mm": "millimetre, millimetres",
    "U:m²": "metre carre, metres carres",
    "U:km²": "kilometre carre, kilometres carres",
    "U:m³": "metre cube, metres cubes",
    "U:ha": "hectare, hectares",
    "U:km/h": "kilometres heure, kilometres-heure, kilometres par heure, kilometres a l' heure, km heure",
    "U:m/s": "metres par seconde",
    "U:t": "tonne, tonnes",
    "U:kg": "kilo, kilos, kilogramme, kilogrammes",
    "U:g": "gramme, grammes",
    "U:mg": "milligramme, milligrammes",
    "U:L": "litre, litres",
    "U:cL": "centilitre, centilitres",
    "U:mL": "millilitre, millilitres",
    "U:kW": "kilowatt, kilowatts",
    "U:MW": "megawatt, megawatts",
    "U:kWh": "kilowattheure, kilowattheures, kilowatts heure",
    "U:s": "seconde, secondes",
    "U:min": "minute, minutes",
    "U:h": "heure, heures",
    "U:day": "jour, jours, journee, journees",
    "U:week": "semaine, semaines",
    "U:month": "mois",
    "U:year": "an, ans, annee, annees",
}

VALUES = ValueWords(
    dates=phrase_table(_DATES)
    | numbered("M", _MONTHS, 1)
    | numbered("M", " ".join(f"mi-{month}" for month in _MONTHS.split()), 1)
    | numbered("W", "lundi mardi mercredi jeudi vendredi samedi dimanche", 0),
    hours=phrase_table(_HOURS),
    amounts=SIGNS | phrase_table(_AMOUNTS),
    decimal_mark=",",
    day_first={"": True},
    first_plain_hour=6,
    vague_days=frozenset({8, 15}),
)
