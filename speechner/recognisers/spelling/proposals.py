"""Listed names that sound like a run of heard words. The recogniser then checks each against the audio."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from speechner.annotation.transcript import Word, join_words
from speechner.languages.sounds import sound_key
from speechner.recognisers.spelling.name_list import NameList
from speechner.recognisers.spelling.words import Parts, neighbour, parts_of, small_words

# A word that is spelled as the list has it is not doubted any more.
LISTED_CONFIDENCE = 1.0

_MIN_LIKENESS = 0.6
_MAX_WORDS = 8
# Ordinary words that are all as sure as this are not a misheard name.
_SURE_CONFIDENCE = 0.97
_UNSURE_CONFIDENCE = 0.8
# A match must have more sounds in common than chance gives, and chance gives more in a long list.
_SOUNDS_PER_ERROR = 2.0
_SOUNDS_PER_LOG_SIZE = 0.23
_SOUNDS_FOR_ORDINARY_WORDS = 2.0
# The terms of a proposal's bonus, in natural logarithms of odds.
_BASE_BONUS = 7.0
_BONUS_PER_SOUND = 0.7
_MAX_SOUNDS = 12
_HOMOPHONE_BONUS = 6.0
_COST_PER_ERROR = 1.0
_COST_PER_LOG_SIZE = 0.6
_ORDINARY_WORDS_COST = 6.0
_UNSURE_WORDS_COST = 4.0


class Proposal(NamedTuple):
    """`name` in place of the words `first` to `stop` (excluded). `text` adds what was glued to them.

    `evidence` counts the sounds that agree beyond chance. `bonus` is the log-odds that the list gives it
    over the heard words. `missing` counts its sounds beyond theirs.
    """

    first: int
    stop: int
    name: str
    text: str
    evidence: float
    bonus: float
    missing: int

    def overlaps(self, other: "Proposal") -> bool:
        return self.first < other.stop and other.first < self.stop


def proposals(words: Sequence[Word], names: NameList, language: str | None) -> list[Proposal]:
    """The listed names that these words may be a mishearing of, the likeliest first."""
    parts = parts_of(words)
    listed = list(listed_runs(words, names))
    runs = [run for run in _runs(words, parts, names) if _may_be_a_name(words, parts, run, language)]
    texts = [_text_of(words, parts, run) for run in runs]
    keys = [sound_key(text, language) for text in texts]
    found: list[tuple[float, Proposal]] = []
    for rank, name, key, likeness in names.sounding_like(keys, language, _MIN_LIKENESS):
        run, heard = runs[rank], texts[rank]
        errors = (1 - likeness) * max(len(key), len(keys[rank]))
        is_ordinary = not any(_looks_like_a_name(words[at], parts[at], language) for at in run)
        evidence = (
            len(key)
            - _SOUNDS_PER_ERROR * errors
            - _SOUNDS_PER_LOG_SIZE * math.log(len(names))
            - _SOUNDS_FOR_ORDINARY_WORDS * is_ordinary
        )
        # A given name said alone is not filled out.
        if evidence <= 0 or heard in name.text.split():
            continue
        # After another given name, a surname is somebody else's.
        if name.is_surname and (is_ordinary or neighbour(parts, run.start, -1, language)):
            continue
        if any(_would_spoil(run, name.text, *each) for each in listed):
            continue
        spelling = name.typed if heard.isupper() and name.typed.isupper() else name.text
        text = parts[run.start].before + spelling + parts[run[-1]].after
        bonus = _bonus(len(key), errors, len(names))
        if is_ordinary:
            is_unsure = any((words[at].confidence or 0.0) < _UNSURE_CONFIDENCE for at in run)
            bonus -= _UNSURE_WORDS_COST if is_unsure else _ORDINARY_WORDS_COST
        elif not errors:
            bonus += _HOMOPHONE_BONUS
        missing = max(0, len(key) - len(keys[rank]))
        found.append((errors, Proposal(run.start, run.stop, spelling, text, evidence, bonus, missing)))
    return sorted(_tightest(found), key=lambda proposal: -proposal.evidence)


def _bonus(sounds: int, errors: float, list_size: int) -> float:
    return (
        _BASE_BONUS
        + _BONUS_PER_SOUND * min(sounds, _MAX_SOUNDS)
        - _COST_PER_ERROR * errors
        - _COST_PER_LOG_SIZE * math.log(list_size)
    )


def _tightest(found: Sequence[tuple[float, Proposal]]) -> Iterator[Proposal]:
    """Each name over the words that it fits best. Otherwise it could swallow a small word beside it."""
    kept: dict[str, list[Proposal]] = defaultdict(list)
    for _, proposal in sorted(found, key=lambda each: (round(each[0], 3), each[1].stop - each[1].first)):
        if not any(map(proposal.overlaps, kept[proposal.name])):
            kept[proposal.name].append(proposal)
            yield proposal


def listed_runs(words: Sequence[Word], names: NameList) -> Iterator[tuple[range, str]]:
    """The runs of words that are already spelled as the list has them, each with its text."""
    parts = parts_of(words)
    for run in _runs(words, parts, names):
        if (text := _text_of(words, parts, run)) in names:
            yield run, text


def respelled(words: Sequence[Word], accepted: Iterable[Proposal]) -> list[Word]:
    """With the proposals in place. Of two that overlap, the earlier in `accepted` is taken."""
    chosen: list[Proposal] = []
    for proposal in accepted:
        if not any(map(proposal.overlaps, chosen)):
            chosen.append(proposal)
    result = list(words)
    for proposal in sorted(chosen, reverse=True):
        result[proposal.first : proposal.stop] = _timed(proposal.text, words[proposal.first : proposal.stop])
    return result


def _timed(text: str, old: Sequence[Word]) -> list[Word]:
    """Words for words keep their times. Otherwise they share the whole time by their lengths."""
    texts = text.split()
    start, end = old[0].start or 0.0, old[-1].end or 0.0
    if len(texts) == len(old):
        new = [replace(word, text=own, glued=False) for word, own in zip(old, texts, strict=True)]
    else:
        shares = list(accumulate(map(len, texts), initial=0))
        times = [start + (end - start) * share / shares[-1] for share in shares]
        within = (start, end) if len(texts) > 1 else None
        new = [
            Word(own, first, last, guessed=bool(within), within=within)
            for own, first, last in zip(texts, times, times[1:], strict=False)
        ]
    new[0] = replace(new[0], glued=old[0].glued)
    return [replace(word, confidence=LISTED_CONFIDENCE) for word in new]


def _runs(words: Sequence[Word], parts: Sequence[Parts], names: NameList) -> Iterator[range]:
    """A name may be heard as more words than it has, but not across punctuation."""
    longest = min(names.max_words + 2, _MAX_WORDS)
    for first in (index for index, own in enumerate(parts) if own.core):
        for last in range(first, min(first + longest, len(words))):
            is_elision = parts[last].before[:1].isalpha()
            if last > first and (parts[last - 1].after or (parts[last].before and not is_elision)):
                break
            if parts[last].core:
                yield range(first, last + 1)


def _text_of(words: Sequence[Word], parts: Sequence[Parts], run: range) -> str:
    text = join_words(words[run.start : run.stop])
    return text[len(parts[run.start].before) : len(text) - len(parts[run[-1]].after)]


def _may_be_a_name(words: Sequence[Word], parts: Sequence[Parts], run: range, language: str | None) -> bool:
    if any(parts[index].is_name for index in run):
        return True
    small = small_words(language)
    return any(parts[index].core.lower() not in small for index in run) and any(
        (words[index].confidence or 0.0) < _SURE_CONFIDENCE or parts[index].core[:1].isupper()
        for index in run
    )


def _looks_like_a_name(word: Word, parts: Parts, language: str | None) -> bool:
    """At the start of a sentence, only an unsure word does."""
    return parts.is_name or (
        parts.core[:1].isupper()
        and parts.core.lower() not in small_words(language)
        and (word.confidence or 0.0) < _UNSURE_CONFIDENCE
    )


def _would_spoil(run: range, name: str, listed_run: range, listed: str) -> bool:
    """What is already spelled as listed gives way only to a longer name that holds it."""
    shared = set(run) & set(listed_run)
    return bool(shared) and not (
        len(shared) == len(listed_run) < len(run) and listed != name and listed in name
    )
