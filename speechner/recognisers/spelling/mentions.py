"""One spelling for all the mentions of a name in a recording. In doubt, two spellings stay apart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from speechner.annotation.transcript import Word
from speechner.languages.people import is_first_name
from speechner.languages.sounds import broad_key, key_likeness, sound_key
from speechner.languages.table import language_of
from speechner.recognisers.spelling.name_list import NameList
from speechner.recognisers.spelling.words import letters_of, neighbour, parts_of, small_words

# Short names that sound alike are often different ones: Caen, Kahn and Cannes.
_MIN_SOUNDS = 4
# A spelling that the recogniser is this sure of at each mention is one that it knows.
_SURE_CONFIDENCE = 0.95
# A spelling that sounds only nearly like another must be a guess, or follow the same given name.
_GUESS_CONFIDENCE = 0.6
_MIN_LIKENESS = 0.9
_MIN_LIKENESS_AFTER_GIVEN_NAME = 0.8


@dataclass
class _Spelling:
    """Its mentions, and the sound keys of the capitalised words that stand before and after them."""

    text: str
    key: str
    is_listed: bool
    is_inflected: bool
    indices: list[int] = field(default_factory=list)
    confidences: list[float] = field(default_factory=list)
    before: set[str] = field(default_factory=set)
    after: set[str] = field(default_factory=set)
    is_name: bool = False


def with_one_spelling(
    words: Sequence[Word], language: str | None, names: NameList | None = None
) -> list[Word]:
    """The words, with each name spelled as `names` has it, or else as at its surest mention.

    Only texts change. A language that has no rules for its sounds is left as it is.
    """
    result = list(words)
    if not language or not language_of(language).package:
        return result
    parts = parts_of(words)
    kept: list[_Spelling] = []
    kept_keys: list[str] = []
    for spelling in sorted(_spellings(words, language, names or NameList()), key=_rank, reverse=True):
        key = broad_key(spelling.key)
        near = extract(
            key,
            kept_keys,
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=_MIN_LIKENESS_AFTER_GIVEN_NAME - 0.01,
            limit=None,
        )
        matches = [kept[rank] for *_, rank in near if _is_same_name(spelling, kept[rank])]
        if len(matches) != 1:
            kept.append(spelling)
            kept_keys.append(key)
            continue
        (better,) = matches
        better.before |= spelling.before
        better.after |= spelling.after
        for index in spelling.indices:
            result[index] = replace(words[index], text=parts[index].before + better.text + parts[index].after)
    return result


def _spellings(words: Sequence[Word], language: str, names: NameList) -> list[_Spelling]:
    parts = parts_of(words)
    inflection = re.compile(language_of(language).rules("sounds").INFLECTION)
    ordinary = small_words(language) | {own.core for own in parts if own.core.islower()}
    spellings: dict[str, _Spelling] = {}
    for index, (word, own) in enumerate(zip(words, parts, strict=True)):
        text = own.core
        if not text[:1].isupper() or text.isupper() or re.search(r"\d", text):
            continue
        if own.may_open_sentence and text.lower() in ordinary:
            continue
        if text not in spellings:
            key = sound_key(text, language)
            spellings[text] = _Spelling(text, key, text in names, bool(inflection.search(text)))
        spelling = spellings[text]
        spelling.indices.append(index)
        spelling.confidences.append(1.0 if word.confidence is None else word.confidence)
        spelling.is_name |= own.is_name or spelling.is_listed
        for step, keys in ((-1, spelling.before), (1, spelling.after)):
            if other := neighbour(parts, index, step, language):
                keys.add(sound_key(other, language))
    return [spelling for spelling in spellings.values() if len(spelling.key) >= _MIN_SOUNDS]


def _rank(spelling: _Spelling) -> tuple[bool, bool, float, int]:
    return spelling.is_listed, spelling.is_name, max(spelling.confidences), len(spelling.indices)


def _is_same_name(own: _Spelling, better: _Spelling) -> bool:
    if own.is_listed or not better.is_name:
        return False
    if any(a and b and not a & b for a, b in ((own.before, better.before), (own.after, better.after))):
        return False
    # Martin and Martine, or Australie and Australien, differ by their last sound.
    if own.key[-1] != better.key[-1]:
        return False
    likeness = key_likeness(own.key, better.key)
    is_sure = min(own.confidences) >= _SURE_CONFIDENCE
    if own.before & better.before:
        return likeness == 1 or (likeness >= _MIN_LIKENESS_AFTER_GIVEN_NAME and not is_sure)
    plain = {letters_of(own.text), letters_of(better.text)}
    if len(plain) == 2 and all(map(is_first_name, plain)):
        return False
    # One may be the plural of the other.
    if own.text.rstrip("sx") == better.text.rstrip("sx"):
        return False
    if own.is_inflected != better.is_inflected or (is_sure and not (better.is_listed and own.is_name)):
        return False
    is_guess = own.is_name and max(own.confidences) < _GUESS_CONFIDENCE
    return likeness == 1 or (likeness >= _MIN_LIKENESS and is_guess)
