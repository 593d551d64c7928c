"""A transcript as the paragraphs and marks that the macros of parts.html draw."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

from speechner.annotation.events import Open, to_events
from speechner.annotation.paragraphs import first_speaker
from speechner.annotation.paragraphs import paragraphs as paragraph_spans
from speechner.annotation.quaero import COMPONENTS, family
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.corpora.speakers import speakers_of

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
    return {name: HUES[rank % len(HUES)] for rank, name in enumerate(speakers_of(lines))}


def paragraphs(line: Utterance) -> Iterator[Paragraph]:
    """The paragraphs to read. A change of speaker inside an entity starts none, so each tree stays whole."""
    transcript = line.transcript
    inside = {gap for root in transcript.entities for gap in range(root.first + 1, root.stop)}
    stops = [stop for _, stop in paragraph_spans(transcript) if stop and stop not in inside]
    for first, stop in pairwise([0, *stops]):
        part = transcript.sliced(first, stop)
        yield Paragraph(first, stop, part, first_speaker(part) or line.speaker)


def marks(
    transcript: Transcript, wrong_words: Iterable[int] = (), notes: Mapping[int, str] | None = None
) -> Iterator[dict[str, Any]]:
    """What the `words` macro draws. `notes` give a class to a node, by its rank."""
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
