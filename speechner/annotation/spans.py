"""From spans that were labelled apart, such as columns of BIO tags, to one tree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
    spans = list(spans)
    opening = defaultdict(list)
    repairs = 0
    for rank, stop, _ in nesting_order(spans):
        opening[spans[rank].first].append(replace(spans[rank], stop=stop))
        repairs += stop < spans[rank].stop
    events: list[Event] = []
    stops: list[int] = []
    for index, word in enumerate(transcript.words):
        for span in opening.get(index, ()):
            events.append(Open(span.label, span.confidence))
            stops.append(span.stop)
        events.append(word)
        while stops and stops[-1] == index + 1:
            events.append(Close())
            stops.pop()
    tree = from_events(events)
    return transcript.with_entities(tree.entities, repairs + tree.repairs)


def nesting_order(spans: Sequence[Span], *, skip_crossing: bool = False) -> Iterator[tuple[int, int, int]]:
    """In the order of the opening tags, each span's index, its stop within its parent, and its depth from 1.

    A span that crosses an earlier one is cut short, or left out with `skip_crossing`.
    """
    stops: list[int] = []
    for rank, span in sorted(enumerate(spans), key=lambda item: (item[1].first, -item[1].stop)):
        while stops and stops[-1] <= span.first:
            stops.pop()
        stop = min([span.stop, *stops[-1:]])
        if span.first < stop and not (skip_crossing and stop < span.stop):
            stops.append(stop)
            yield rank, stop, len(stops)
