"""Tiers of timed intervals, as Praat and ELAN show them: `lines`, `words`, and `entities 1` on by depth.

Punctuation takes no time, so it shares its word's interval, and is outside an entity that ends there. Where
it is inside, the entity's interval quotes its words: `org.ent: Yahoo !`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from speechner.annotation.inline import as_label
from speechner.annotation.spans import Span, nested
from speechner.annotation.tokens import is_punctuation, retokenise
from speechner.annotation.transcript import Transcript, Word, join_words
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError

LINES, WORDS, ENTITIES = "lines", "words", "entities"
_WORD_TIERS = (WORDS, "word", "mots", "mot")
_CLOSING = frozenset(",.…)]") | {"..."}
_MAX_PUNCTUATION = 16


class Interval(NamedTuple):
    start: float
    end: float
    text: str

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


Tiers = Mapping[str, Sequence[Interval]]


def from_tiers(tiers: Tiers, path: Path, audio: Path | None, language: str | None = None) -> list[Utterance]:
    """A word belongs to the entity and to the line that hold its middle, so edges need not meet exactly."""
    named = {
        name.strip().lower(): sorted(item for item in tier if item.text.strip())
        for name, tier in tiers.items()
    }
    words = next((named[name] for name in _WORD_TIERS if name in named), None)
    if words is None:
        raise SpeechnerError(
            f"{path}: no tier is named {WORDS!r}; it has {', '.join(map(repr, tiers)) or 'none'}"
        )
    groups = list(_tokenised(words))
    middles, gaps = [word.middle for word in words], [*accumulate(map(len, groups), initial=0)]
    whole = Transcript(tuple(word for group in groups for word in group), language=language)
    spans = []
    for name in sorted((name for name in named if name.startswith("entit")), key=_depth):
        for item in named[name]:
            first, stop = (gaps[bisect_left(middles, time)] for time in item[:2])
            label, _, quoted = item.text.partition(":")
            try:
                if first == stop:
                    raise SpeechnerError("it covers no word")
                spans.append(Span(as_label(label), *narrowed(whole.words, first, stop, quoted)))
            except SpeechnerError as error:
                raise SpeechnerError(
                    f"{path}, tier {name!r}, {item.text!r} at {item.start:.2f} s: {error}"
                ) from error
    tree = nested(whole, spans)
    if tree.repairs:
        kept = {(node.label, *node.span) for node, _ in tree.nodes()}
        cut = next((span for span in spans if (span.label, span.first, span.stop) not in kept), spans[0])
        raise SpeechnerError(
            f"{path}: {cut.label} at {tree.words[cut.first].start:.2f} s crosses another entity"
        )
    lines = named.get(LINES)
    if not lines:
        return [Utterance(path.stem, tree, audio)]
    cuts = [0, *(gaps[bisect_left(middles, line.start)] for line in lines[1:]), len(tree.words)]
    parts = [tree.sliced(first, stop) for first, stop in pairwise(cuts)]
    if sum(len(part.entities) for part in parts) < len(tree.entities):
        raise SpeechnerError(
            f"{path}: an entity runs from one interval of {LINES!r} into the next: join them"
        )
    return [
        Utterance(line.text.strip(), part, audio, line.start, round(line.end - line.start, 4))
        for line, part in zip(lines, parts, strict=True)
    ]


def narrowed(words: Sequence[Word], first: int, stop: int, quoted: str = "") -> tuple[int, int]:
    """The range without the punctuation that shares its outer intervals, bar any that `quoted` holds."""
    timed = [index for index in range(first, stop) if words[index].start != words[index].end]
    # In an interval of punctuation alone, any part may be meant.
    inner = (timed[0], timed[-1] + 1) if timed else (stop - 1, first + 1)
    wanted = "".join(quoted.split())
    for start in range(first, inner[0] + 1)[-_MAX_PUNCTUATION:] if wanted else ():
        for end in range(inner[1], stop + 1)[:_MAX_PUNCTUATION]:
            if join_words(words[start:end]).replace(" ", "") == wanted:
                return start, end
    return inner if timed else (first, stop)


def _depth(name: str) -> int:
    return int(re.sub(r"[^0-9]", "", name)[:9] or 0)


def _tokenised(intervals: Sequence[Interval]) -> Iterator[list[Word]]:
    previous = ""
    for item in intervals:
        group = retokenise([Word(item.text.strip(), item.start, item.end)])
        if group:
            elided = previous[-1:] in ("'", "’") and not is_punctuation(previous)
            group[0] = replace(group[0], glued=elided or bool(previous and group[0].text in _CLOSING))
            previous = group[-1].text
        yield group
