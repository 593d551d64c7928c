"""The one tokeniser. It splits off punctuation and French elisions, and changes no character."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from speechner.annotation.transcript import AnnotationError, Transcript, Word

MAX_WORD_LENGTH = 10_000
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_PLAIN = str.maketrans("’ʼ‐‑", "''--", _INVISIBLE)
_LETTER = r"(?:[^\W_ʼ]|[\u0300-\u036f])"
_TOKEN = re.compile(
    rf"""
      (?:https?://|www\.)[^\s<>]*[\w/]
    | [\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
    | (?i:[cdjlmnsty]|(?:jus|lors|puis|quel|quoi)?qu)'
    | (?:[A-ZÀ-Ý]\.-?)+[A-ZÀ-Ý]\.
    | (?:MM?|(?i:mr|mrs|mmes?|mlles?|dr|pr|ste?|mgr|av|apr|art))\.(?=\s*\w|\s*$)
    | {_LETTER}+(?:(?:[-']|(?<=\d)[.,:](?=\d)){_LETTER}+)*
    | \.{{2,}}
    | \S
    """,
    re.VERBOSE,
)


def plain(text: str) -> str:
    """Without invisible characters, and with one kind of apostrophe and hyphen: what models read."""
    return text.translate(_PLAIN)


def is_punctuation(token: str) -> bool:
    """Whether a token stands for nothing that is said. `%` and `€` are said."""
    return all(unicodedata.category(char)[0] in "PC" and char not in "%‰&@" for char in token)


def token_spans(text: str) -> list[tuple[int, int]]:
    """The character range of each token. An invisible character stays inside its word."""
    visible = plain(text)
    spans = [match.span() for match in _TOKEN.finditer(visible)]
    if len(visible) > MAX_WORD_LENGTH:
        for start, end in spans:
            if end - start > MAX_WORD_LENGTH:
                raise AnnotationError(
                    f"a word is limited to {MAX_WORD_LENGTH:,} characters, and the one that starts with "
                    f"{visible[start : start + 20]!r} has {end - start:,}"
                )
    if len(visible) == len(text):
        return spans
    positions = [index for index, char in enumerate(text) if char not in _INVISIBLE]
    # One between two glued tokens, as in an emoji, goes with the first.
    return [
        (positions[start], positions[end] if visible[end : end + 1].strip() else positions[end - 1] + 1)
        for start, end in spans
    ]


def words_at(text: str, spans: Sequence[tuple[int, int]]) -> list[Word]:
    """The words at the given character ranges."""
    words = []
    previous_end = None
    for start, end in spans:
        glued = previous_end is not None and not plain(text[previous_end:start])
        words.append(Word(unicodedata.normalize("NFC", text[start:end]), glued=glued))
        previous_end = end
    return words


def tokenise(text: str) -> list[Word]:
    text = unicodedata.normalize("NFC", text)
    return words_at(text, token_spans(text))


def from_text(text: str, language: str | None = None) -> Transcript:
    return Transcript(tuple(tokenise(text)), language=language)


def retokenise(pieces: Sequence[Word]) -> list[Word]:
    """A recogniser's pieces (`d`, `'Orléans`) as our tokens, timed by the pieces that they overlap."""
    text = ""
    owners: list[Word] = []
    for piece in pieces:
        written = ("" if piece.glued else " ") + unicodedata.normalize("NFC", piece.text)
        text += written
        owners += [piece] * len(written)
    spans = token_spans(text)
    words: list[Word] = []
    for word, (start, end) in zip(words_at(text, spans), spans, strict=True):
        # The apostrophe of an elision often arrives with the next piece, whose time it must not take.
        covered = owners[start : end - 1 if end - start > 1 and plain(word.text).endswith("'") else end]
        confidences = [piece.confidence for piece in covered if piece.confidence is not None]
        timed = replace(
            word,
            start=covered[0].start,
            end=covered[-1].end,
            confidence=min(confidences, default=None),
            speaker=covered[0].speaker,
            guessed=any(piece.guessed for piece in covered),
            within=_covering(piece.within for piece in covered),
        )
        words.append(timed)
    return _without_overlaps(words)


def _covering(stretches: Iterable[tuple[float, float] | None]) -> tuple[float, float] | None:
    known = [stretch for stretch in stretches if stretch]
    return (min(start for start, _ in known), max(end for _, end in known)) if known else None


def _speak_at_once(word: Word, other: Word) -> bool:
    """Of two words that overlap. Voices that merely share the times of one cue speak in turn."""
    differ = len({word.speaker, other.speaker} - {None}) > 1
    return differ and (word.start, word.end) != (other.start, other.end)


def _without_overlaps(words: list[Word]) -> list[Word]:
    """Tokens cut from one piece share its time by their length. Punctuation takes none.

    Where several words share a time, their own times are marked as guessed. `d'Orléans` is one word.
    """
    result: list[Word] = []
    index = 0
    while index < len(words):
        start, end = words[index].start, words[index].end
        stop = index + 1
        if start is None or end is None:
            result.append(words[index])
            index = stop
            continue
        while stop < len(words) and (later := words[stop].start) is not None and later < end:
            if _speak_at_once(words[stop - 1], words[stop]):
                break
            end = max(end, words[stop].end or end)
            stop += 1
        group = words[index:stop]
        weights = [0 if is_punctuation(word.text) else len(word.text) for word in group]
        spoken = [rank for rank, weight in enumerate(weights) if weight]
        if spoken and not all(word.glued for word in group[spoken[0] + 1 : spoken[-1] + 1]):
            group = [
                replace(word, guessed=True, within=_covering([word.within, (start, end)])) for word in group
            ]
        total, done = sum(weights) or 1, 0
        for word, weight in zip(group, weights, strict=True):
            bounds = [min(start + (end - start) * share / total, end) for share in (done, done + weight)]
            result.append(word if len(group) == 1 else replace(word, start=bounds[0], end=bounds[1]))
            done += weight
        index = stop
    return result
