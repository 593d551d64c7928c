"""Telling a language from text."""

import re
from collections.abc import Sequence

from speechner.languages.table import DEFAULT_LANGUAGE, LANGUAGES, language_of

_MAX_CHARACTERS = 20_000
# Head starts in log-likelihood, which decide only a text of a few words.
_PRIORS = {language.code: 6.0 for language in LANGUAGES} | {DEFAULT_LANGUAGE: 9.0}
# For a text that is all made of a language's common words, such as a lone number.
_COMMON_WORD_BONUS = 20.0
# The lead that another language needs before a passage is said to be in it.
_FOREIGN_MARGIN = 20.0


def _log_likelihoods(text: str) -> dict[str, float]:
    import py3langid

    ranked = py3langid.rank(text[:_MAX_CHARACTERS])
    # A word that it cannot read gets one huge negative score for all, which would swallow a prior.
    _, best = ranked[0]
    # Three-letter codes are creoles and dialects, for which a few words of French or English are often taken.
    return {code: score - best for code, score in ranked if len(code) == 2}


def likeliest_language(text: str) -> str:
    scores = _log_likelihoods(text)
    words = set(re.findall(r"[\w']+", text[:_MAX_CHARACTERS].lower()))
    for language in LANGUAGES:
        common_share = len(words & language.rules("common_words").COMMON) / max(1, len(words))
        scores[language.code] += _PRIORS[language.code] + _COMMON_WORD_BONUS * common_share
    return max(scores, key=scores.__getitem__)


def is_in_another_language(text: str, language: str) -> bool:
    scores = _log_likelihoods(text)
    return language in scores and max(scores.values()) - scores[language] > _FOREIGN_MARGIN


def foreign_words(tokens: Sequence[str], language: str) -> list[str]:
    """The small words that belong to another language, leaving out those inside a name: `Game of Thrones`."""
    if not language_of(language).package:
        return []
    others = [other.rules("common_words").DISTINCTIVE for other in LANGUAGES if other.code != language]
    padded = ["", *tokens, ""]
    return [
        token
        for before, token, after in zip(padded, tokens, padded[2:], strict=False)
        if any(token.lower() in words for words in others)
        and not (after[:1].isupper() and (token[0].isupper() or before[:1].isupper()))
    ]
