"""One speaker's words, read from their intervals, with what the other tiers say of them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from speechner.annotation.inline import as_label
from speechner.annotation.spans import Span, nested
from speechner.annotation.tokens import is_punctuation, retokenise
from speechner.annotation.transcript import Entity, Transcript, Word, join_words
from speechner.errors import SpeechnerError

# It parts a value from the words that it was worked out from.
VALUE_MARK = " = "

_CLOSING = frozenset(",.…)]") | {"..."}
_MAX_PUNCTUATION = 16


class Interval(NamedTuple):
    start: float
    end: float
    text: str

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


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


class Grid:
    """The words of a speaker's intervals. Those of interval `i` run from `gaps[i]` to `gaps[i + 1]`."""

    def __init__(self, intervals: Sequence[Interval], speaker: str | None) -> None:
        self.words: list[Word] = []
        self.intervals = sorted(intervals, key=lambda item: item.middle)
        self.gaps = [0]
        self._middles = [item.middle for item in self.intervals]
        self._spans: list[Span] = []
        self._values: dict[tuple[int, int, str], str] = {}
        for item in self.intervals:
            group = retokenise([Word(item.text.strip(), item.start, item.end, speaker=speaker)])
            if group:
                previous = self.words[-1].text if self.words else ""
                group[0] = replace(group[0], glued=is_glued_by_default(previous, group[0].text))
            self.words += group
            self.gaps.append(len(self.words))

    def _intervals_in(self, item: Interval) -> range:
        return range(bisect_left(self._middles, item.start), bisect_left(self._middles, item.end))

    def covered_by(self, item: Interval) -> range:
        ranks = self._intervals_in(item)
        return range(self.gaps[ranks.start], self.gaps[ranks.stop])

    def stretch_under(self, item: Interval) -> tuple[float, float] | None:
        """The start and end of the words that the interval covers, if any."""
        ranks = self._intervals_in(item)
        return (self.intervals[ranks[0]].start, self.intervals[ranks[-1]].end) if ranks else None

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

    def add_entity(self, item: Interval) -> None:
        """Its outer words record how far the interval reaches past them, so that redaction masks it all."""
        covered, ranks = self.covered_by(item), self._intervals_in(item)
        if not covered:
            raise SpeechnerError("it covers no word")
        label, _, quoted = item.text.partition(":")
        first, stop = narrowed(self.words, covered.start, covered.stop, quoted)
        if item.start < self.intervals[ranks[0]].start:
            self.words[first] = widened(self.words[first], item.start)
        if item.end > self.intervals[ranks[-1]].end:
            self.words[stop - 1] = widened(self.words[stop - 1], item.end)
        self._spans.append(Span(as_label(label), first, stop))

    def add_value(self, item: Interval, depth: int) -> None:
        """The interval quotes its entity, so that a value does not outlive a correction of the words."""
        value, _, quoted = item.text.partition(VALUE_MARK)
        for index in self.covered_by(item):
            self._values[depth, index, "".join(quoted.split())] = value.strip()

    def tree(self) -> Transcript:
        """Raises `SpeechnerError` if two entities cross."""
        tree = nested(Transcript(tuple(self.words)), self._spans)
        if tree.repairs:
            kept = {(node.label, *node.span) for node, _ in tree.nodes()}
            lost = (span for span in self._spans if (span.label, span.first, span.stop) not in kept)
            cut = next(lost, self._spans[0])
            raise SpeechnerError(f"{cut.label} at {tree.words[cut.first].start:.2f} s crosses another entity")
        return tree.with_entities(self._valued(tree.entities, 1)) if self._values else tree

    def _valued(self, entities: Sequence[Entity], depth: int) -> Iterator[Entity]:
        for entity in entities:
            text = "".join(word.text for word in self.words[entity.first : entity.stop])
            value, _, unit = self._values.get((depth, entity.first, text), "").partition(" ")
            children = tuple(self._valued(entity.children, depth + 1))
            yield replace(entity, children=children, value=value or None, unit=unit or None)


def widened(word: Word, *times: float) -> Word:
    """The word, with a `within` that holds its own times and these."""
    edges = [time for time in (*times, word.start, word.end, *(word.within or ())) if time is not None]
    return replace(word, within=(min(edges), max(edges)))
