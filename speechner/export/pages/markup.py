"""A transcript as the paragraphs and marks that the macros of parts.html draw."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

from speechner.annotation.events import Open, to_events
from speechner.annotation.pieces import pieces, seconds_between
from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.transcript import Transcript, Word
from speechner.annotation.turns import speaker_changes
from speechner.corpora.manifest import Utterance

_PARAGRAPH_WORDS, _PARAGRAPH_SECONDS = 90, 45.0
# In degrees. transcript.css has a class for each, since a strict page may have no style attribute.
HUES = (215, 28, 140, 275, 185, 325, 55, 0, 95, 245, 165, 300)
_FAMILY_HUES = {
    "pers": 215,
    "loc": 140,
    "org": 28,
    "func": 275,
    "time": 185,
    "amount": 55,
    "prod": 325,
    "event": 0,
}


class Paragraph(NamedTuple):
    """The words of one speaker from `first` to `stop`. `part` holds only them."""

    first: int
    stop: int
    part: Transcript
    speaker: str | None


def hue_of(label: str) -> int:
    """One of `HUES`, which is the same for all the labels of a family."""
    return _FAMILY_HUES.get(family(label).lower(), HUES[crc32(family(label).encode()) % len(HUES)])


def speaker_hues(lines: Iterable[Utterance]) -> dict[str, int]:
    """One of `HUES` for each speaker, in the order in which they first speak."""
    said = (word.speaker or line.speaker for line in lines for word in line.words)
    return {name: HUES[rank % len(HUES)] for rank, name in enumerate(dict.fromkeys(said)) if name}


def paragraphs(line: Utterance) -> Iterator[Paragraph]:
    """Cut at each change of speaker, and at the best pauses of a long turn, but never inside an entity."""
    transcript = line.transcript
    inside = {gap for root in transcript.entities for gap in range(root.first + 1, root.stop)}
    changes = [gap for gap in speaker_changes(transcript) if gap not in inside]
    for start, end in pairwise([0, *changes, len(transcript.words)]):
        turn = transcript.sliced(start, end)
        for first, stop in _short_pieces(turn):
            part = turn.sliced(first, stop)
            speaker = next((word.speaker for word in part.words if word.speaker), line.speaker)
            yield Paragraph(start + first, start + stop, part, speaker)


def _short_pieces(turn: Transcript) -> Iterator[tuple[int, int]]:
    def fits(first: int, stop: int) -> bool:
        return stop - first <= _PARAGRAPH_WORDS and seconds_between(turn, first, stop) <= _PARAGRAPH_SECONDS

    return pieces(turn, fits)


def marks(
    transcript: Transcript, wrong_words: Iterable[int] = (), notes: Mapping[int, str] | None = None
) -> Iterator[dict[str, Any]]:
    """What the `words` macro draws. `notes` are by the rank of a node."""
    wrong, index, spaced = set(wrong_words), 0, True
    nodes = enumerate(transcript.nodes())
    for event in to_events(transcript):
        space = not spaced and index < len(transcript.words) and not transcript.words[index].glued
        if isinstance(event, Word):
            yield {"word": event, "index": index, "space": space, "wrong": index in wrong}
            index, spaced = index + 1, False
        elif isinstance(event, Open):
            rank, (node, depth) = next(nodes)
            component, note = node.label in COMPONENTS, (notes or {}).get(rank)
            yield {"open": node, "depth": depth, "space": space, "component": component, "note": note}
            spaced = True
        else:
            yield {"close": event}
