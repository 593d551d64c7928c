"""How French writes people's names: abbreviations, titles and common first names, all folded."""

from speechner.languages.table import word_set

ABBREVIATIONS = {
    "m.": "monsieur",
    "mr": "monsieur",
    "mm.": "messieurs",
    "mme": "madame",
    "mmes": "mesdames",
    "mlle": "mademoiselle",
    "melle.": "mademoiselle",
    "dr": "docteur",
    "pr": "professeur",
    "mgr": "monseigneur",
    "gal.": "general",
    "st": "saint",
    "ste": "sainte",
    "av": "avenue",
    "bd": "boulevard",
    "bld": "boulevard",
    "fbg": "faubourg",
}
MALE_TITLES = word_set("monsieur monseigneur abbe")
FEMALE_TITLES = word_set("madame mademoiselle docteure professeure presidente")
OTHER_TITLES = word_set(
    "docteur professeur maitre me president ministre general colonel commandant capitaine"
)
ARTICLES = word_set("le la les l")
PARTICLES = word_set("de du des d le la l van von der den ben el al di da del")
# Only names that are given to one sex, in French and in English.
MALE_NAMES = word_set(
    """
    adrien ahmed alain albert alexandre andre antoine arnaud arthur baptiste benjamin benoit bernard bertrand
    bruno cedric charles christian christophe clement damien daniel david denis didier edouard emile emmanuel
    eric etienne fabien fabrice florian franck francois frederic gabriel georges gerard gilles guillaume guy
    henri herve hugo jacques jean jerome joseph jules julien karim laurent leo lionel louis luc lucas marc
    marcel martin mathieu matthieu maurice michel mohamed nathan nicolas olivier pascal patrice patrick paul
    philippe pierre raphael raymond remi rene richard robert roger romain sebastien serge simon stephane
    sylvain theo thierry thomas victor vincent xavier yann yannick yves
    """
)
FEMALE_NAMES = word_set(
    """
    agnes aicha alice amelie anais anne annie audrey aurelie beatrice bernadette brigitte caroline catherine
    cecile celine chantal charlotte chloe christiane christine claire clara colette corinne danielle delphine
    denise elisabeth elise elodie emilie emma fatima florence francoise genevieve helene ines isabelle
    jacqueline jeanne julie juliette laura laure lea louise lucie madeleine manon marguerite marie marine
    marion martine mathilde melanie michele monique nadia nathalie nicole odile patricia pauline sandrine
    sarah segolene simone sophie stephanie suzanne sylvie therese valerie veronique virginie yvonne
    """
)
