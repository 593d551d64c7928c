"""What the open node says about the next event, which an n-gram model with one closing tag cannot know.

After `<loc.adm.town> <name> brest </>` a close is nearly certain. After `<func.ind> <kind> maire </>` it
is not.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from speechner.annotation.events import Open, to_events
from speechner.annotation.transcript import Transcript, Word

# Where a node stands: at its start, after so many words in a row, or after the child of this label.
Place = int | str
START: Place = 0
# A move is a word, a close, or else the label of the node that opens.
WORD, CLOSE = " ", ""
_LONGEST_RUN = 4
# A context seen this often weighs as much as the wider one that smooths it.
_PRIOR_COUNT = 10.0

# The open label, empty for the root; the place; the move; and how often it was made.
Row = tuple[str, Place, str, int]


def after_word(place: Place) -> int:
    return min(place + 1, _LONGEST_RUN) if isinstance(place, int) else 1


class Nesting:
    """Counts of the moves that the trees of a training set make in each place of each node."""

    def __init__(self, rows: Iterable[Sequence]) -> None:
        self.rows: list[Row] = [(label, place, move, count) for label, place, move, count in rows]
        self._counts: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
        for label, place, move, count in self.rows:
            for context in _contexts(label, place):
                self._counts[context][move] += count
        self.evidence = cache(self._evidence)

    def __reduce__(self) -> tuple[type, tuple[list[Row]]]:
        return Nesting, (self.rows,)

    @classmethod
    def of(cls, transcripts: Iterable[Transcript]) -> Nesting:
        counts: Counter[tuple[str, Place, str]] = Counter()
        for transcript in transcripts:
            stack, place = [""], START
            for event in to_events(transcript):
                move = WORD if isinstance(event, Word) else event.label if isinstance(event, Open) else CLOSE
                counts[stack[-1], place, move] += 1
                if move == WORD:
                    place = after_word(place)
                elif move == CLOSE:
                    place = stack.pop()
                else:
                    stack, place = [*stack, move], START
        return cls((*key, count) for key, count in counts.items())

    def pairs(self) -> list[tuple[str, str]]:
        """Each parent's label, empty for the root, with each of its children's."""
        return sorted({(label, move) for label, _, move, _ in self.rows if move not in (WORD, CLOSE)})

    def _evidence(self, label: str, place: Place, move: str) -> float:
        """The log of how much likelier `move` is here than after the same kind of event anywhere."""
        if place == START:
            # The language model has just read the opening tag.
            return 0.0
        anywhere, *narrower = (self._counts[context] for context in _contexts(label, place))
        probability = usual = (anywhere[move] + 1) / (anywhere.total() + len(anywhere) + 1)
        for counts in narrower:
            probability = (counts[move] + _PRIOR_COUNT * probability) / (counts.total() + _PRIOR_COUNT)
        return math.log(probability / usual)


def _contexts(label: str, place: Place) -> list[tuple[object, ...]]:
    """The contexts of a move, from the most general to the most specific."""
    kind = "close" if isinstance(place, str) else "word" if place else "start"
    return [(kind,), (kind, label), (kind, label, place)]
