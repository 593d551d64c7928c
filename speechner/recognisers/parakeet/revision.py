"""Revising one of Parakeet's passages with what another recogniser heard in it."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Word, join_words
from speechner.languages.sounds import likeness
from speechner.recognisers.parakeet.doubts import Doubt, is_name, is_unsure_name, joint_confidence
from speechner.recognisers.parakeet.passages import Passage, mean_confidence

# Speech that Parakeet could not make out may be a laugh or a song, over which Whisper invents words.
_MIN_CONFIDENCE = 0.4
# The other recogniser may skip speech too. Below this share of Parakeet's letters, it did.
_MIN_LENGTH_SHARE = 0.5
_MIN_LIKENESS = 0.5


def revised(passage: Passage, others: Sequence[Word], doubt: Doubt, language: str | None = None) -> Passage:
    if mean_confidence(others) < _MIN_CONFIDENCE:
        return passage
    if doubt is Doubt.NAME:
        return replace(passage, words=_with_better_names(passage, others, language))
    if len(_letters(others)) < _MIN_LENGTH_SHARE * len(_letters(passage.words)):
        return passage
    return replace(passage, words=tuple(others))


def _with_better_names(passage: Passage, others: Sequence[Word], language: str | None) -> tuple[Word, ...]:
    """The other's name where Parakeet is unsure, the two sound alike, and the other is the surer."""
    own = passage.words
    spoken = [
        [index for index, word in enumerate(words) if not is_punctuation(word.text)]
        for words in (own, others)
    ]
    own_keys, other_keys = (
        [words[index].text for index in indices] for words, indices in zip((own, others), spoken, strict=True)
    )
    result = list(own)
    changes = SequenceMatcher(None, own_keys, other_keys, autojunk=False).get_opcodes()
    for change, a, b, c, d in reversed(changes):
        ours, theirs = spoken[0][a:b], spoken[1][c:d]
        if change != "replace":
            continue
        old, new = own[ours[0] : ours[-1] + 1], others[theirs[0] : theirs[-1] + 1]
        if (
            any(is_name(others, index) for index in theirs)
            and is_unsure_name(old, passage)
            and likeness(join_words(old), join_words(new), language) >= _MIN_LIKENESS
            and joint_confidence(new) > joint_confidence(old)
        ):
            result[ours[0] : ours[-1] + 1] = in_place_of(old, new)
    return tuple(result)


def in_place_of(old: Sequence[Word], new: Sequence[Word]) -> list[Word]:
    """The new words, sharing the time of the old ones by their length."""
    start, end = old[0].start or 0.0, old[-1].end or 0.0
    total, done, placed = sum(len(word.text) for word in new), 0, []
    for word in new:
        first, last = (start + (end - start) * share / total for share in (done, done + len(word.text)))
        guessed = len(new) > 1
        placed.append(
            replace(word, start=first, end=last, guessed=guessed, within=(start, end) if guessed else None)
        )
        done += len(word.text)
    return [replace(placed[0], glued=old[0].glued), *placed[1:]]


def _letters(words: Sequence[Word]) -> str:
    return "".join(char for word in words for char in word.text.lower() if char.isalnum())
