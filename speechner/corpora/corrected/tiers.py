"""Tiers of timed intervals, as Praat and ELAN show them: `lines`, `words`, and `entities 1` on by depth.

Punctuation takes no time, so it shares its word's interval, and is outside an entity that ends there. Where
it is inside, the entity's interval quotes its words: `org.ent: Yahoo !`.

Three more tiers hold what those cannot: `speakers`, `guessed times` with the stretches that words share,
and `spacing` with text such as `21/05/2012`, whose words lie in several intervals with no space between.
"""

import logging
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from speechner.annotation.inline import as_label
from speechner.annotation.spans import Span, nested
from speechner.annotation.tokens import is_punctuation, retokenise
from speechner.annotation.transcript import Transcript, Word, join_words
from speechner.corpora.corrected.tier_names import (
    GUESSED,
    LINES,
    SPACING,
    SPEAKERS,
    WORD_TIERS,
    WORDS,
    TierName,
    tier_name,
)
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError

log = logging.getLogger(__name__)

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


def from_tiers(
    tiers: Tiers,
    path: Path,
    audio: Path | None,
    language: str | None = None,
    extent: tuple[float, float | None] = (0.0, None),
) -> list[Utterance]:
    """The lines that the tiers of the file `path` hold.

    A word belongs to the entity and to the line that hold its middle, so edges need not meet exactly.
    `extent` is the offset and the duration of the one line of a file that has no `lines` tier.
    Raises `SpeechnerError` if no tier holds words, or if the entities make no tree.
    """
    named: dict[TierName, list[Interval]] = {}
    for name, tier in tiers.items():
        named.setdefault(tier_name(name), []).extend(item for item in tier if item.text.strip())
    for items in named.values():
        items.sort()
    if not any(name.holds_words for name in named):
        raise SpeechnerError(
            f"{path}: no tier is named {WORDS!r}; it has {', '.join(map(repr, tiers)) or 'none'}"
        )
    grid = _Grid(_spoken(named, path))
    for item in named.get(TierName(SPACING), ()):
        grid.respace(item)
    for item in named.get(TierName(SPEAKERS), ()):
        grid.attribute(item)
    for item in named.get(TierName(GUESSED), ()):
        grid.mark_guessed(item)
    spans = []
    for own in sorted((name for name in named if name.holds_entities), key=lambda name: name.depth):
        for item in named[own]:
            try:
                spans.append(grid.entity(item))
            except SpeechnerError as error:
                raise SpeechnerError(
                    f"{path}, tier {own.content!r}, {item.text!r} at {item.start:.2f} s: {error}"
                ) from error
    tree = nested(Transcript(tuple(grid.words), language=language), spans)
    if tree.repairs:
        kept = {(node.label, *node.span) for node, _ in tree.nodes()}
        cut = next((span for span in spans if (span.label, span.first, span.stop) not in kept), spans[0])
        raise SpeechnerError(
            f"{path}: {cut.label} at {tree.words[cut.first].start:.2f} s crosses another entity"
        )
    lines = named.get(TierName(LINES))
    if not lines:
        return [Utterance(path.stem, tree, audio, *extent)]
    cuts = [0, *(grid.covered_by(line).start for line in lines[1:]), len(tree.words)]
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


def is_glued_by_default(previous: str, token: str) -> bool:
    """Whether an interval that starts with `token` is read with no space after the token `previous`."""
    elided = previous[-1:] in ("'", "’") and not is_punctuation(previous)
    return elided or bool(previous and token in _CLOSING)


def _spoken(named: Mapping[TierName, Sequence[Interval]], path: Path) -> list[tuple[Interval, str | None]]:
    """The intervals of words with their speakers, in order of time."""
    chosen: dict[str | None, Sequence[Interval]] = {}
    for content in WORD_TIERS:
        for name, tier in named.items():
            if name.content == content and tier:
                chosen.setdefault(name.speaker, tier)
    if None in chosen and len(chosen) > 1:
        others = ", ".join(filter(None, chosen))
        log.warning(
            "%s: the tier %r is read, and the tiers of these speakers are not: %s", path, WORDS, others
        )
        chosen = {None: chosen[None]}
    spoken = ((item, speaker) for speaker, tier in chosen.items() for item in tier)
    return sorted(spoken, key=lambda pair: pair[0].middle)


class _Grid:
    """The words of the intervals, which take what the other tiers say of them."""

    def __init__(self, spoken: Sequence[tuple[Interval, str | None]]) -> None:
        self.words: list[Word] = []
        self._intervals = [item for item, _ in spoken]
        self._middles = [item.middle for item in self._intervals]
        self._gaps = [0]
        for item, speaker in spoken:
            group = retokenise([Word(item.text.strip(), item.start, item.end, speaker=speaker)])
            if group:
                previous = self.words[-1].text if self.words else ""
                group[0] = replace(group[0], glued=is_glued_by_default(previous, group[0].text))
            self.words += group
            self._gaps.append(len(self.words))

    def _intervals_in(self, item: Interval) -> range:
        return range(bisect_left(self._middles, item.start), bisect_left(self._middles, item.end))

    def covered_by(self, item: Interval) -> range:
        ranks = self._intervals_in(item)
        return range(self._gaps[ranks.start], self._gaps[ranks.stop])

    def respace(self, item: Interval) -> None:
        """Spaces are taken from the interval's text, as far as the words have not been changed since."""
        rest = item.text
        for rank, index in enumerate(self.covered_by(item)):
            word, trimmed = self.words[index], rest.lstrip()
            if not trimmed.startswith(word.text):
                return
            if rank:
                self.words[index] = replace(word, glued=trimmed == rest)
            rest = trimmed[len(word.text) :]

    def attribute(self, item: Interval) -> None:
        for index in self.covered_by(item):
            self.words[index] = replace(self.words[index], speaker=item.text.strip())

    def mark_guessed(self, item: Interval) -> None:
        for index in self.covered_by(item):
            self.words[index] = replace(widened(self.words[index], item.start, item.end), guessed=True)

    def entity(self, item: Interval) -> Span:
        """Its outer words record how far the interval reaches past them, so that redaction masks it all."""
        covered, ranks = self.covered_by(item), self._intervals_in(item)
        if not covered:
            raise SpeechnerError("it covers no word")
        label, _, quoted = item.text.partition(":")
        first, stop = narrowed(self.words, covered.start, covered.stop, quoted)
        if item.start < self._intervals[ranks[0]].start:
            self.words[first] = widened(self.words[first], item.start)
        if item.end > self._intervals[ranks[-1]].end:
            self.words[stop - 1] = widened(self.words[stop - 1], item.end)
        return Span(as_label(label), first, stop)


def widened(word: Word, *times: float) -> Word:
    """The word, with a `within` that holds its own times and these."""
    edges = [time for time in (*times, word.start, word.end, *(word.within or ())) if time is not None]
    return replace(word, within=(min(edges), max(edges)))
