"""Removing what Whisper writes but nobody said, and giving every word a sound time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from speechner.annotation.transcript import Word, join_words
from speechner.recognisers.spelling.words import letters_of

# Whisper learnt from subtitles, and writes their credits over noise.
_CREDITS = re.compile(
    r"""
      \bamara\.org\b | \bsoustitreur\.com\b
    | ^\W*sous[- ]titr\w+\ (?:(?:réalis|fait|effectu|cré)\w*\ )?(?:par|para)\b
    | ^\W*sous[- ]titrage\W+(?:st\W*\d|société\ radio|radio-canada|mfp|fr\b|tv5|france\ t|ina\b)
    | ^\W*(?:subtitle[sd]|captions|captioning|captioned)\ (?:\w+\ )?by\b
    | ^\W*untertitel\w*\ (?:im\ auftrag|der|des|von)\b
    | ^\W*(?:subtítulos|sottotitoli|legendas)\ (?:\w+\ ){0,3}(?:por|pela|dalla|cura)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These are also really said, so they go only when the model is unsure or they take no time.
_FAREWELLS = re.compile(
    r"^\W*(?:merci d'avoir regardé|abonnez-vous|thanks? (?:you )?for watching|please subscribe)",
    re.IGNORECASE,
)
_MAX_CREDIT_WORDS = 12

# About twice the pace of quick speech.
_MAX_LETTERS_PER_SECOND = 35
_MAX_LOOP_WORDS = 30
_DIGIT_NAMES = frozenset(
    re.findall(
        r"\w+", "zero un deux trois quatre cinq six sept huit neuf one two three four five seven eight nine"
    )
)
_PAUSE_SECONDS = 0.15
_MIN_HINT_LIKENESS = 0.4


def span_of(word: Word) -> tuple[float, float]:
    return word.start or 0.0, word.end or 0.0


def ends_clause(text: str) -> bool:
    return re.search(r"[.,;:!?…]\W*$", text) is not None


def mean_confidence(words: Sequence[Word]) -> float:
    return sum(word.confidence or 0.0 for word in words) / max(1, len(words))


def _is_too_fast(words: Sequence[Word]) -> bool:
    seconds = sum(end - start for start, end in map(span_of, words))
    return len(letters_of(join_words(words))) > _MAX_LETTERS_PER_SECOND * seconds


def without_credits(words: Sequence[Word]) -> list[Word]:
    return [word for sentence in _sentences(words) if not _is_credit(sentence) for word in sentence]


def _sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for index, word in enumerate(words):
        # A credit often has no full stop before it.
        if index > first and (
            re.search(r"[.!?…]\W*$", words[index - 1].text) or word.text.startswith("Sous-titr")
        ):
            yield words[first:index]
            first = index
    yield words[first:]


def _is_credit(sentence: Sequence[Word]) -> bool:
    text = join_words(sentence)
    if len(sentence) > _MAX_CREDIT_WORDS:
        return False
    if _FAREWELLS.search(text):
        return _is_too_fast(sentence) or mean_confidence(sentence) < 0.6
    return _CREDITS.search(text) is not None


def without_loops(words: Sequence[Word]) -> list[Word]:
    """Each loop reduced to what the audio supports. Repeats that people do say are kept."""
    words = [replace(word, text=re.sub(r"(.{1,20}?)\1{12,}", r"\1", word.text)) for word in words]
    keys = [letters_of(word.text) for word in words]
    result: list[Word] = []
    index = 0
    while index < len(words):
        size, count = _repeat_at(keys, index)
        stop = index + size * count
        copies = [words[at : at + size] for at in range(index, stop, size)]
        kept = _spoken_copies(copies)
        result += (word for copy in kept for word in copy)
        # A loop runs into the length limit in the middle of a copy.
        cut_off = len(kept) < count and keys[stop:-1] == keys[index : index + size][: len(keys[stop:-1])]
        index = len(words) if cut_off and size > 1 and keys[stop : stop + 1] == [keys[index]] else stop
    return result


def _repeat_at(keys: Sequence[str], index: int) -> tuple[int, int]:
    """The size and the count of the repeat that covers the most words from `index`; (1, 1) if none."""
    best = (1, 1)
    for size in range(1, min(_MAX_LOOP_WORDS, (len(keys) - index) // 2) + 1):
        count = 1
        while keys[index + count * size : index + (count + 1) * size] == keys[index : index + size]:
            count += 1
        if count > 1 and size * count > best[0] * best[1]:
            best = (size, count)
    return best


def _spoken_copies(copies: list[list[Word]]) -> list[list[Word]]:
    phrase = copies[0]
    letters = letters_of(join_words(phrase))
    usual = 10 if letters.isdigit() or letters in _DIGIT_NAMES else 4 if len(phrase) == 1 else 1
    if len(copies) <= usual:
        return copies
    timed = [copy for copy in copies if not _is_too_fast(copy)]
    pauses = sum(span_of(b[0])[0] - span_of(a[-1])[1] >= _PAUSE_SECONDS for a, b in pairwise(timed))
    # A loop is spread blindly over the audio, whereas a speaker pauses between so many repeats.
    if len(timed) > max(usual, 3) and pauses < 0.7 * (len(timed) - 1):
        return timed[:1]
    return timed or copies[:1]


def mentions_hint(words: Sequence[Word], hints: Sequence[str]) -> bool:
    parts = {letters_of(part) for hint in hints for part in re.split(r"[\s'’-]", hint)}
    # Particles such as "de" are in most sentences, and say nothing of the hint.
    parts = {part for part in parts if len(part) > 3} | {letters_of(hint) for hint in hints}
    return any(letters_of(part) in parts - {""} for word in words for part in re.split(r"[\s'’-]", word.text))


def supported_by(hinted: Sequence[Word], unhinted: Sequence[Word]) -> list[Word]:
    """The hinted words where they respell something heard without hints, and the unhinted ones elsewhere."""
    ours, theirs = ([letters_of(word.text) for word in words] for words in (hinted, unhinted))
    result: list[Word] = []
    for _, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        likeness = SequenceMatcher(None, "".join(ours[a:b]), "".join(theirs[c:d]), autojunk=False).ratio()
        result += hinted[a:b] if likeness >= _MIN_HINT_LIKENESS else unhinted[c:d]
    return result


def timed_in_order(words: Sequence[Word], first: float, last: float) -> list[Word]:
    """With times that never go back, between `first` and `last`.

    A word with no time gets that of its nearest neighbour; tokenising then shares it between them.
    """
    spans: list[tuple[float, float]] = []
    clock = first
    for word in words:
        start = min(max(clock, word.start or 0.0), last)
        clock = min(max(start, word.end or 0.0), last)
        spans.append((start, clock))
    timed = [index for index, (start, end) in enumerate(spans) if end - start >= 0.01]
    if not timed:
        whole = (max(first, spans[0][0] - 0.2), min(last, spans[-1][1] + 0.2)) if spans else (first, last)
        return [replace(word, start=whole[0], end=whole[1]) for word in words]
    for before, after in pairwise([-1, *timed, len(words)]):
        for index in range(before + 1, after):
            time = spans[index][0]
            nearer_next = after < len(words) and (
                before < 0 or spans[after][0] - time <= time - spans[before][1]
            )
            spans[index] = spans[after if nearer_next else before]
    return [replace(word, start=start, end=end) for word, (start, end) in zip(words, spans, strict=True)]
