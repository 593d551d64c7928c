"""Trees as labelled character ranges, as stand-off formats store them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from speechner.annotation.events import Close, Event, Open, from_events
from speechner.annotation.tokens import token_spans, words_at
from speechner.annotation.transcript import Transcript, check_depth

Range = tuple[str, int, int]


def to_offsets(transcript: Transcript) -> list[Range]:
    """Each node's characters in `transcript.text`, in the order of the opening tags."""
    words = transcript.words
    ends = list(
        accumulate(len(word.text) + (bool(index) and not word.glued) for index, word in enumerate(words))
    )
    return [
        (node.label, ends[node.first] - len(words[node.first].text), ends[node.stop - 1])
        for node, _ in transcript.nodes()
    ]


def from_offsets(text: str, ranges: Iterable[Range]) -> tuple[Transcript, list[Range]]:
    """The transcript of `text`, and the ranges left out because they are blank or cross an earlier one.

    A boundary inside a token cuts it. Of two ranges over the same words, the first given is the parent.
    """
    ranges = list(ranges)
    cuts = sorted({position for _, start, end in ranges for position in (start, end)})
    spans = [
        piece
        for start, end in token_spans(text)
        for piece in pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
    ]
    words = words_at(text, spans)
    starts = [start for start, _ in spans]
    slots = [(bisect_left(starts, item[1]), bisect_left(starts, item[2]), item) for item in ranges]
    left_out: list[Range] = []

    def events() -> Iterator[Event]:
        stops: list[int] = []
        position = 0
        ordered = sorted(slots, key=lambda slot: (slot[0], -slot[1]))
        for first, stop, item in [*ordered, (len(words), len(words), None)]:
            while stops and stops[-1] <= first:
                yield from words[position : stops[-1]]
                position = stops.pop()
                yield Close()
            yield from words[position:first]
            position = first
            if item and first < stop <= (stops[-1] if stops else stop):
                stops.append(stop)
                check_depth(len(stops))
                yield Open(item[0])
            elif item:
                left_out.append(item)

    return from_events(events()), left_out
