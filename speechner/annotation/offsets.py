"""Trees as labelled character ranges, as stand-off formats store them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

from speechner.annotation.spans import Span, nested, nesting_order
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
    starts = [start for start, _ in spans]
    nodes = [
        Span(label, bisect_left(starts, start), bisect_left(starts, end)) for label, start, end in ranges
    ]
    kept = set()
    for rank, _, depth in nesting_order(nodes, skip_crossing=True):
        check_depth(depth)
        kept.add(rank)
    tree = nested(Transcript(tuple(words_at(text, spans))), (nodes[rank] for rank in sorted(kept)))
    return tree, [item for rank, item in enumerate(ranges) if rank not in kept]
