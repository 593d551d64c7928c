"""The ARPA text format of back-off language models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 50_000


@dataclass(slots=True)
class NgramTable:
    """The n-grams of one order. Each is a word followed by the row `suffix` of the order below."""

    first_word: NDArray[np.integer]
    suffix: NDArray[np.integer]
    log_probabilities: NDArray[np.float32]
    log_backoffs: NDArray[np.float32] | None = None


def write_arpa(path: Path, vocabulary: Sequence[str], tables: Sequence[NgramTable]) -> None:
    words = np.array(vocabulary, dtype=object)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {order}={len(table.suffix)}\n" for order, table in enumerate(tables, 1))
        for order in range(1, len(tables) + 1):
            file.write(f"\n\\{order}-grams:\n")
            file.writelines(_section(words, tables[:order]))
        file.write("\n\\end\\\n")


def _section(words: NDArray[np.object_], tables: Sequence[NgramTable]) -> Iterator[str]:
    table = tables[-1]
    backoffs = [] if table.log_backoffs is None else [table.log_backoffs]
    line = "%.8g\t" + " ".join(["%s"] * len(tables)) + "\t%.8g" * len(backoffs) + "\n"
    for start in range(0, len(table.suffix), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        columns = [table.log_probabilities[block], words[table.first_word[block]]]
        rows = table.suffix[block]
        for lower in reversed(tables[:-1]):
            columns.append(words[lower.first_word[rows]])
            rows = lower.suffix[rows]
        columns += (column[block] for column in backoffs)
        yield "".join(map(line.__mod__, zip(*(column.tolist() for column in columns), strict=True)))


def ngram_counts(path: Path) -> list[int]:
    """The number of n-grams of each order, from the header of a file that `estimate` wrote."""
    with path.open(encoding="utf-8") as file:
        return [int(line.partition("=")[2]) for line in takewhile(str.strip, file) if "=" in line]
