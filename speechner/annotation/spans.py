"""From spans that were labelled apart, such as columns of BIO tags, to one tree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from speechner.annotation.events import Close, Event, Open, from_events
from speechner.annotation.transcript import Transcript


@dataclass(frozen=True, slots=True)
class Span:
    label: str
    first: int
    stop: int
    confidence: float | None = None


def spans_of(tags: Sequence[str]) -> list[Span]:
    """A stray `I-` opens a span."""
    spans: list[Span] = []
    for index, tag in enumerate(tags):
        if tag[:2] == "I-" and spans and (spans[-1].stop, spans[-1].label) == (index, tag[2:]):
            spans[-1] = replace(spans[-1], stop=index + 1)
        elif tag[:2] in ("B-", "I-"):
            spans.append(Span(tag[2:], index, index + 1))
    return spans


def nested(transcript: Transcript, spans: Iterable[Span]) -> Transcript:
    """Of equal spans, the earlier goes outside. One that crosses another ends with it, as a repair."""
    opening = defaultdict(list)
    for span in sorted(spans, key=lambda span: -span.stop):
        opening[span.first].append(span)
    events: list[Event] = []
    stops: list[int] = []
    repairs = 0
    for index, word in enumerate(transcript.words):
        for span in opening.get(index, ()):
            events.append(Open(span.label, span.confidence))
            stops.append(min([span.stop, *stops[-1:]]))
            repairs += stops[-1] < span.stop
        events.append(word)
        while stops and stops[-1] == index + 1:
            events.append(Close())
            stops.pop()
    tree = from_events(events)
    return transcript.with_entities(tree.entities, repairs + tree.repairs)
