"""From the transcription conventions of ESTER, ETAPE and Quaero to plain words."""

import re
import unicodedata

from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Word

_LETTER = r"[^\W\d_¼½]"
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # ISO-8859-15, read as Latin-1.
        (rf"½(?={_LETTER})", "œ"),
        (rf"¼(?={_LETTER})", "Œ"),
        ("¤", "€"),
        # One of ESTER's entities keeps its words. Any other bracket is a noise.
        (r"\[(?:pers|org|loc|gsp|fonc|prod|time|amount|unk)[\w./]*\s", " "),
        (r"\[[^\[\]]*\]|\]", " "),
        # Of alternatives, the first is kept. Any other brace is a comment.
        (r"\{\s*@\s*/[^{}]*\}", " "),
        (r"\{([^{}/]*)\s/\s[^{}]*\}", r" \1 "),
        (r"\{[^{}]*\}", " "),
        # What was left unsaid of a word, and a word that scoring may skip.
        (r"\([^()\s]*\)", ""),
        (rf"%%|(?<!\S)%{_LETTER}+", " "),
        (r"[*^]+|(?<!\w)&(?=\w)", ""),
        ("_", " "),
    )
]


def spoken_words(text: str) -> list[Word]:
    """Fillers and the spoken parts of truncated words stay. Noises, comments and marks go."""
    import ftfy

    text = unicodedata.normalize("NFC", ftfy.fix_encoding(text))
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return tokenise(text)
