"""English possessives. The tokeniser keeps `Hollis's` whole, and a name ends before the `'s`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from speechner.annotation.transcript import Entity, Transcript, Word

_CONTRACTED = "it|he|she|that|there|here|what|who|where|how|let"
_POSSESSIVE = re.compile(rf"(?!(?:{_CONTRACTED})['’]s$)(.*[^\W_])?(['’])(s)", re.IGNORECASE)


def is_possessive(token: str) -> bool:
    return _POSSESSIVE.fullmatch(token) is not None


def split_possessives(transcript: Transcript, *, outside: bool = False) -> Transcript:
    """With `Hollis's` as `Hollis`, `'` and `s`, which is how it is read where a tag cuts it.

    A node that ends with such a word keeps all three, or with `outside` only the first.
    """
    pieces = [_pieces(word) for word in transcript.words]
    gaps = list(accumulate(map(len, pieces), initial=0))
    if gaps[-1] == len(pieces):
        return transcript

    def moved(entities: Sequence[Entity]) -> tuple[Entity, ...]:
        return tuple(
            replace(
                entity,
                first=gaps[entity.first],
                stop=gaps[entity.stop - 1] + 1 if outside else gaps[entity.stop],
                children=moved(entity.children),
            )
            for entity in entities
        )

    words = tuple(piece for own in pieces for piece in own)
    return replace(transcript, words=words, entities=moved(transcript.entities))


def rejoined(found: Transcript, original: Transcript) -> Transcript:
    """The trees of a split transcript on the original's words. One stays split if a node ends with its name.

    Any other edge inside a word moves to the end of the word.
    """
    if len(found.words) == len(original.words):
        return found
    stops = {node.stop for node, _ in found.nodes()}
    firsts = {node.first for node, _ in found.nodes()}
    words: list[Word] = []
    gaps = [0]
    for word in original.words:
        pieces, after_name = _pieces(word), len(gaps)
        if after_name in stops and not firsts & {after_name, after_name + 1} and len(pieces) == 3:
            gaps += range(len(words) + 1, len(words) + 4)
            words += pieces
        else:
            words.append(word)
            gaps += [len(words)] * len(pieces)
    return found.rewritten(words, gaps)


def _pieces(word: Word) -> list[Word]:
    match = _POSSESSIVE.fullmatch(word.text)
    return list(_sharing_time(word, [text for text in match.groups() if text])) if match else [word]


def _sharing_time(word: Word, texts: Sequence[str]) -> Iterator[Word]:
    """The `s` takes one character's share of the word's time, and the apostrophe none."""
    cut = word.end
    if word.start is not None and word.end is not None:
        cut = max(word.start, word.end - (word.end - word.start) / (len(word.text) - 1))
    bounds = [word.start, *[cut] * (len(texts) - 1), word.end]
    for rank, text in enumerate(texts):
        yield replace(word, text=text, start=bounds[rank], end=bounds[rank + 1], glued=word.glued or rank > 0)
