"""The outermost entities of results as rows for people to read, and the counts that sum them up."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from speechner.annotation.mentions import Mention, mentions
from speechner.annotation.sentences import sentence_gaps
from speechner.annotation.transcript import Transcript, join_words
from speechner.annotation.turns import speaker_changes
from speechner.corpora.manifest import Utterance
from speechner.corpora.speakers import speakers_of

# Tokens on each side of an entity. Some recognisers write no full stop.
_CONTEXT = 40


class EntityRow(NamedTuple):
    mention: Mention
    sentence: str


def entity_rows(transcript: Transcript) -> Iterator[EntityRow]:
    """A sentence also ends at a change of speaker. A very long one is abridged around the entity."""
    gaps = sorted({0, *sentence_gaps(transcript), *speaker_changes(transcript), len(transcript.words)})
    for mention in mentions(transcript):
        first, stop = mention.span
        opening, closing = gaps[bisect_right(gaps, first) - 1], gaps[bisect_left(gaps, stop)]
        left, right = max(opening, first - _CONTEXT), min(closing, stop + _CONTEXT)
        text = join_words(transcript.words[left:right])
        yield EntityRow(mention, "… " * (left > opening) + text + " …" * (right < closing))


@dataclass
class RecordingCounts:
    """`speakers` is a set that keeps its order."""

    entities: int = 0
    seconds: float = 0.0
    speakers: dict[str, None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class Counts:
    """Mentions by label, by label and text, and by recording."""

    labels: Counter[str] = field(default_factory=Counter)
    names: Counter[tuple[str, str]] = field(default_factory=Counter)
    recordings: dict[str, RecordingCounts] = field(default_factory=dict)

    def add_mention(self, mention: Mention) -> None:
        self.labels[mention.label] += 1
        self.names[mention.label, mention.text] += 1

    def add_line(self, title: str, line: Utterance, notes: list[str]) -> None:
        own = self.recordings.setdefault(title, RecordingCounts())
        _, last_word = line.transcript.span_of_time() or (0.0, 0.0)
        own.entities += len(line.transcript.entities)
        own.seconds = max(own.seconds, last_word, line.offset + (line.duration or 0.0))
        own.speakers |= dict.fromkeys(speakers_of([line]))
        own.notes += (note for note in notes if note not in own.notes)
