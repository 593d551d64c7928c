"""Finding the archive's names that sound like a query."""

import sqlite3
from collections.abc import Sequence
from functools import lru_cache
from math import ceil, floor

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from speechner.archive.database import IN_LIST, listing
from speechner.archive.terms import MAX_PIECES, PROPER, spoken_words
from speechner.languages.sounds import broad_key, key_likeness

LIKENESS = 0.75
# For where a match comes easily by accident: a name that is cut into other words, or two short names of one
# length, such as `Paris` and `Marie`.
_STRICT_LIKENESS = 0.8
_SHORT = 4
# A short word is no accident if the rest of the query agrees, and has this many sounds.
_TELLING_REST = 8
_MAX_WORDS = 8


def similar_names(database: sqlite3.Connection, tokens: Sequence[str]) -> dict[int, float]:
    """The numbers of the names that hold something like `tokens`, with the likeness of each, up to 1.

    The query is read in the language of each recording, since that is how its recogniser spelled.
    """
    found: dict[int, float] = {}
    language = ""
    while language := database.execute(
        "SELECT min(language) FROM sounds WHERE language > ?", [language]
    ).fetchone()[0]:
        query = tuple(sound for _, sound in spoken_words(tokens, language))
        if not 0 < len(query) <= _MAX_WORDS:
            continue
        for number, sounds in database.execute(
            "SELECT number, sounds FROM names WHERE number IN "
            f"(SELECT name FROM name_sounds WHERE language = ? AND sound {IN_LIST})",
            [language, listing(_close_sounds(database, language, query))],
        ):
            if score := _likeness_within(query, tuple(sounds.split())):
                found[number] = score
    return found


def _close_sounds(database: sqlite3.Connection, language: str, query: Sequence[str]) -> set[str]:
    """The filed sounds that are close to the query's most telling word, alone or with its neighbours."""
    # The last of the longest, since a surname is rarer than a first name.
    anchor = max(range(len(query)), key=lambda at: (min(len(query[at]), 4), at))
    runs = {
        "".join(query[first:stop]): LIKENESS if stop - first == 1 else _STRICT_LIKENESS
        for first in range(anchor + 1)
        for stop in range(anchor + 1, min(len(query), first + MAX_PIECES) + 1)
    }
    sizes = ceil(len(query[anchor]) * LIKENESS), floor(max(map(len, runs)) / LIKENESS)
    filed = "SELECT group_concat(sound, ' ') FROM sounds WHERE language = ? AND size BETWEEN ? AND ?"
    sounds = (database.execute(filed, [language, *sizes]).fetchone()[0] or "").split()
    close = set()
    for run, least in runs.items():
        # A sound that is only close counts for half, so the plain distance may be twice as large.
        found = process.extract(
            run, sounds, scorer=Levenshtein.normalized_similarity, score_cutoff=2 * least - 1.001, limit=None
        )
        broad = broad_key(run)
        close |= {
            sound
            for sound, score, _ in found
            if score + Levenshtein.normalized_similarity(broad, broad_key(sound)) >= 2 * least - 0.001
        }
    return close


def _likeness_within(query: tuple[str, ...], name: tuple[str, ...]) -> float:
    """The likeness of the run of the name's words that is closest to the query, or 0 if none is close."""
    sounds = sum(map(len, query))
    return max(_likeness_from(query, name[at:], sounds, False) for at in range(len(name)))


def _likeness_from(query: tuple[str, ...], name: tuple[str, ...], sounds: int, has_proper: bool) -> float:
    """Every word of the query must be close to its own words, so that a shared first name is not enough.

    `sounds` is the length of the whole query, of which `query` is the end.
    """
    if not query:
        return float(has_proper)
    best = 0.0
    for ours, theirs in _PAIRINGS:
        if ours > len(query) or theirs > len(name):
            continue
        if score := _likeness(query[:ours], name[:theirs], sounds):
            proper = has_proper or any(word[0] == PROPER for word in name[:theirs])
            best = max(best, score * _likeness_from(query[ours:], name[theirs:], sounds, proper))
    return best


_PAIRINGS = [(1, 1), *(pair for size in range(2, MAX_PIECES + 1) for pair in ((1, size), (size, 1)))]


@lru_cache(maxsize=1 << 14)
def _likeness(ours: tuple[str, ...], theirs: tuple[str, ...], sounds: int) -> float:
    first, second = "".join(ours), "".join(theirs).replace(PROPER, "")
    is_short = len(first) == len(second) <= _SHORT and sounds - len(first) < _TELLING_REST
    least = _STRICT_LIKENESS if len(ours) != len(theirs) or is_short else LIKENESS
    # `France 2` is not `France 3`.
    if [*filter(str.isdigit, first)] != [*filter(str.isdigit, second)]:
        return 0.0
    return score if (score := key_likeness(first, second)) >= least else 0.0
