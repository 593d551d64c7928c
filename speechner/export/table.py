"""CSV: a row per node. `parent` is the `node` of the row that holds it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from speechner.annotation.mentions import Mention
from speechner.corpora.manifest import Utterance

HEADER = "id,node,parent,depth,label,text,first_word,end_word,start,end,confidence\n"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def to_csv(results: Iterable[Utterance]) -> Iterator[str]:
    return (("" if rank else HEADER) + format_rows(result) for rank, result in enumerate(results))


def format_rows(result: Utterance) -> str:
    numbers = count(1)

    def rows(mentions: Sequence[Mention], parent: int | None, depth: int) -> Iterator[list[object]]:
        for mention in mentions:
            node = next(numbers)
            measures = (
                None if value is None else f"{value:.3f}"
                for value in (mention.start, mention.end, mention.confidence)
            )
            yield [
                _as_text(result.id),
                node,
                parent,
                depth,
                _as_text(mention.label),
                _as_text(mention.text),
                *mention.span,
                *measures,
            ]
            yield from rows(mention.children, node, depth + 1)

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows(result.entities, None, 0))
    return buffer.getvalue()
