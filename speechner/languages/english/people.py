"""How English writes people's names: abbreviations, titles and common first names, all folded."""

from speechner.languages.table import word_set

ABBREVIATIONS = {
    "mr": "mister",
    "dr": "doctor",
    "prof": "professor",
    "rev.": "reverend",
    "st": "saint",
    "ste": "sainte",
    "mt": "mount",
    "ft.": "fort",
    "ave": "avenue",
    "blvd": "boulevard",
    "rd": "road",
    "jr": "junior",
}
MALE_TITLES = word_set("mister sir lord")
FEMALE_TITLES = word_set("mrs ms miss missus madam dame lady")
OTHER_TITLES = word_set("doctor professor reverend president senator judge general colonel captain")
ARTICLES = word_set("the")
PARTICLES = word_set("de van von der bin al")
# Only names that are given to one sex, in French and in English.
MALE_NAMES = word_set(
    """
    adam andrew anthony bill bob brian christopher donald edward frank gary george harry henry jack james
    jason jim joe john jonathan joshua kenneth kevin mark matthew michael mike nicholas oliver peter philip
    ronald ryan samuel scott stephen steve steven timothy tom tony william
    """
)
FEMALE_NAMES = word_set(
    """
    amanda amy angela ann anna barbara betty deborah donna dorothy elizabeth emily hannah helen jane jennifer
    jessica karen kate katherine linda lisa lucy margaret maria mary melissa michelle nancy olivia rachel
    rebecca ruth sandra sharon susan victoria
    """
)
