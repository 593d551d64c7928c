"""Telling where a word that is also a name plainly has its common meaning."""

from speechner.annotation.transcript import Transcript
from speechner.languages.personal import Tokens, phrases_of
from speechner.redaction.words import is_capitalised
from speechner.values.terms import language_for


def common_uses(transcript: Transcript) -> set[int]:
    """The words in lower case, such as `pierre` in `un mur en pierre`, whose neighbours rule out a name."""
    language = language_for(transcript)
    if not language.package:
        return set()
    (phrases,) = phrases_of(language.code)
    tokens = transcript.tokens
    likely = phrases.likely_common_uses if any(map(is_capitalised, tokens)) else ()
    found = Tokens(tokens).find((*phrases.common_uses, *likely))
    return {first for first, _ in found if tokens[first].islower()}
