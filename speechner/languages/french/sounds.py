"""French spellings and their sounds. A letter that no rule matches stands for itself.

`u` is the vowel of `vous`, `y` that of `tu`, and `ə` that of `peu`. `ã`, `ẽ` and `õ` are the nasal vowels.
"""

from speechner.languages.table import word_set

_VOWEL = "[aeéiïouy]"
_CONSONANT = "[^aeéiïouy]"
_FRONT = "(?=[eéiïy])"
_NASAL = "(?:n|m(?=[bp]))(?![aeéiïouynh])"

RULES = (
    # The ends of words, where most letters are silent.
    ("^est$|^et$", "e"),
    ("(?:(?<=^[cdjlmnst])|(?<=^qu))e$", "ə"),
    ("(?<=^[cdlmst])es$", "e"),
    ("e?aul?[tdx]s?$", "o"),
    ("aient$|e[tzd]s?$|(?:(?<=..[igy])|(?<=..ch))ers?$|ées?$", "e"),
    ("(?<=..)es?$", ""),
    (f"(?:(?<={_VOWEL})|(?<=[nrm]))(?:[dt]s?|[sxz])$|(?<=[um])ps?$", ""),
    (f"(?<=[nr])gs?$|(?<=an)cs?$|(?<=.{_CONSONANT})s$", ""),
    # Vowels.
    (f"oin(?!{_VOWEL}|n)", "uẽ"),
    ("(?<=[iéy])en(?=s?$)", "ẽ"),
    (f"[ae]?[iïy]{_NASAL}|u{_NASAL}", "ẽ"),
    (f"(?:(?<=j)e)?a{_NASAL}|e{_NASAL}", "ã"),
    (f"o{_NASAL}", "õ"),
    ("(?<=j)ea", "a"),
    ("aill|ail(?=s?$)", "ai"),
    ("eill|eil(?=s?$)", "ei"),
    ("(?<=[vm])ill", "il"),
    ("ill|(?<=u)il(?=s?$)", "i"),
    ("ie(?=[dt]z|[dt]r|[fg])|ee|y", "i"),
    ("e?au", "o"),
    (f"oy(?={_VOWEL})", "uai"),
    ("o[iy]", "ua"),
    (f"[ae]y(?={_VOWEL})", "ei"),
    ("[ae][iy]", "e"),
    ("o?eu|oe", "ə"),
    ("o[uo]", "u"),
    ("u", "y"),
    # Consonants.
    ("z?sch|sh|sz", "ʃ"),
    (f"ch(?=[rlnt])|c?qu?|ck|c(?!h|{_FRONT})", "k"),
    ("ch", "ʃ"),
    ("c|(?<=[aoun])t(?=ion)", "s"),
    (f"gu{_FRONT}", "g"),
    (f"ge(?=[ao])|g{_FRONT}|j", "ʒ"),
    ("gn", "ni"),
    ("ph", "f"),
    ("h", ""),
    (f"(?<={_VOWEL})s(?={_VOWEL})", "z"),
    ("tz(?=sch)", "t"),
    ("tz", "ts"),
    ("x", "ks"),
    ("w(?=sk)|(?<=[aeo])w", "v"),
    ("w", "u"),
)

# Endings that are not heard, and yet make another name: `Michèle` and `Michel`, `Renée` and `René`.
INFLECTION = r"(?:[eë]lle|èle|ée|ale|aule|ique)s?$"
# These often open a sentence just before a name, and are not given names.
OPENERS = word_set("allô bienvenue bonjour bonsoir bravo cher chère demain hier merci pardon salut voici")
