"""English spellings and their sounds. A letter that no rule matches stands for itself.

Spelling says little about English vowels, so there are few here. `ə` is that of `her` and `the`.
"""

from speechner.languages.table import word_set

_VOWEL = "[aeéiïouy]"
_FRONT = "(?=[eéiy])"
# The silent `e` of `Kate` and `Mike` lengthens the vowel before it.
_LONG = "(?=[^aeiouyrwx]es?$)"

RULES = (
    # Silent letters.
    (f"^[kgp](?=n)|^p(?=s)|^w(?=r)|(?<=m)b$|(?<=m)p(?=s)|(?<={_VOWEL})gh|t(?=ch)|d(?=ge)", ""),
    ("(?<=^th)e$", "ə"),
    ("(?<=[^aeiouyl])le$", "əl"),
    (f"(?<=..)e$|(?<={_VOWEL}[^aeiouyscgxz])e(?=s$)", ""),
    # Vowels.
    ("(?<=...)(?:[aeiou]|ou)(?=[nmlr]s?$)(?<![aeiou][aeiou])", "ə"),
    (f"(?:ea|[eiuy])(?=r(?!{_VOWEL}|r))", "ə"),
    (f"igh|[iy]{_LONG}", "ai"),
    (f"eigh(?=t)|a[iy]|a{_LONG}", "e"),
    (f"eigh|e[aeiy]|ie|y|e{_LONG}", "i"),
    (f"a[uw]|o[aeu]|ow(?!{_VOWEL})", "o"),
    ("oo|e[uw]|ue", "u"),
    # Consonants.
    ("^mac(?=[^aeiouyhk])|^mc", "mək"),
    ("z?sch|sh|[st]i(?=on)", "ʃ"),
    (f"ch(?=[rl])|c?q(?!u)|ck|c(?!h|{_FRONT})", "k"),
    ("c?qu", "ku"),
    ("ch", "tʃ"),
    ("c|z", "s"),
    ("g(?=e|y)|j", "ʒ"),
    ("(?<=^ste)ph(?=en)", "v"),
    ("ph", "f"),
    ("(?<=.)h", ""),
    ("x", "ks"),
    ("w", "u"),
)

# Endings that are hardly heard, and yet make another name: `Danielle` and `Daniel`, `Frances` and `Francis`.
INFLECTION = r"(?:elle|ele|ette|ine|enne|anne|es)$"
# These often open a sentence just before a name, and are not given names.
OPENERS = word_set("dear hello hey hi meet okay please sorry thanks today welcome well yesterday")
