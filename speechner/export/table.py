"""CSV: a row per node. `parent` is the `node` of the row that holds it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from tempfile import SpooledTemporaryFile

from speechner.annotation.mentions import Mention, mentions
from speechner.corpora.manifest import Utterance
from speechner.corpora.speakers import speakers_of, with_line_speaker

HEADER = "id,node,parent,depth,label,text,first_word,end_word,start,end,confidence\n"
_FIXED = HEADER.strip().split(",")
# These follow the others, and only if some result needs them.
_OPTIONAL = ("speaker", "value", "unit")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_SPOOL_BYTES = 2**23

_Row = dict[str, object]


def as_text(cell: str | None) -> str | None:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell and cell.startswith(_FORMULA_STARTS) else cell


def to_csv(results: Iterable[Utterance]) -> Iterator[str]:
    """The header depends on every result, so the rows wait in a temporary file until the last has come."""
    needed: set[str] = set()
    with SpooledTemporaryFile(_SPOOL_BYTES, "w+", encoding="ascii") as spool:
        try:
            for result in results:
                rows = list(_rows(result))
                needed.update(["speaker"] if speakers_of([result]) else [])
                needed.update(["value", "unit"] if any(row["value"] for row in rows) else [])
                spool.write(json.dumps(rows) + "\n")
        # A run that is interrupted still gives the rows of the results that it finished.
        finally:
            columns = [*_FIXED, *(name for name in _OPTIONAL if name in needed)]
            spool.seek(0)
            for rank, waiting in enumerate(spool):
                yield ("" if rank else ",".join(columns) + "\n") + _written(json.loads(waiting), columns)


def format_rows(result: Utterance) -> str:
    """The rows of one result, with the columns of `HEADER`."""
    return _written(_rows(result), _FIXED)


def _written(rows: Iterable[_Row], columns: Sequence[str]) -> str:
    return "".join(csv_line([row[name] for name in columns]) for row in rows)


def csv_line(cells: Sequence[object]) -> str:
    """One row, with its line end. Users' text goes through `as_text` first."""
    # With its own line end, the csv module quotes a cell that holds either character of it.
    csv.writer(buffer := io.StringIO()).writerow(cells)
    return buffer.getvalue().removesuffix("\r\n") + "\n"


def _rows(result: Utterance) -> Iterator[_Row]:
    numbers = count(1)

    def rows(nodes: Sequence[Mention], parent: int | None, depth: int) -> Iterator[_Row]:
        for mention in nodes:
            node = next(numbers)
            measures = (
                None if value is None else f"{value:.3f}"
                for value in (mention.start, mention.end, mention.confidence)
            )
            cells = [
                as_text(result.id),
                node,
                parent,
                depth,
                as_text(mention.label),
                as_text(mention.text),
                *mention.span,
                *measures,
                as_text(mention.speaker),
                mention.value if _NEGATIVE_NUMBER.fullmatch(mention.value or "") else as_text(mention.value),
                as_text(mention.unit),
            ]
            yield dict(zip([*_FIXED, *_OPTIONAL], cells, strict=True))
            yield from rows(mention.children, node, depth + 1)

    return rows(mentions(with_line_speaker(result)), None, 0)
