"""Where fuzzy reference slots may go: inside their parent, after their siblings, with room for the rest.

Looking ahead means that no search ever holds a dead end. Slots are then placed in the order of their
opening tags, and a count says which have been.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from speechner.errors import SpeechnerError
from speechner.scoring.ser.slots import FuzzySlot

_NOWHERE = -1


class Extent(NamedTuple):
    slot: int
    first: int
    stop: int


# The placed slots that cover the current position, outermost first.
Running = tuple[Extent, ...]


class Placement:
    def __init__(self, slots: Sequence[FuzzySlot]) -> None:
        self.slots = slots
        # The last list holds the roots, as the children of slot -1.
        self.children: list[list[int]] = [[] for _ in range(len(slots) + 1)]
        self._rank: list[int] = []
        ancestors = [-1]
        for index, slot in enumerate(slots):
            del ancestors[slot.depth + 1 :]
            siblings = self.children[ancestors[-1]]
            self._rank.append(len(siblings))
            siblings.append(index)
            ancestors.append(index)
        self._whole = Extent(-1, 0, max(slot.ends[-1] for slot in slots))
        self._cached_deadlines: dict[tuple[int, int], list[int]] = {}
        if self._deadlines(-1, self._whole.stop)[0] == _NOWHERE:
            raise SpeechnerError("the reference slots cannot all be placed within their allowed boundaries")

    def choices(self, index: int, running: Running, position: int) -> tuple[bool, Sequence[int]]:
        """Whether the next slot may wait, and the ends that it may take if it starts here."""
        if index == len(self.slots):
            return True, ()
        slot = self.slots[index]
        if len(running) > slot.depth or position not in slot.starts:
            return True, ()
        parent = running[-1] if running else self._whole
        rank = self._rank[index]
        deadlines = self._deadlines(parent.slot, parent.stop)
        low, high = bisect_right(slot.ends, position), bisect_right(slot.ends, deadlines[rank + 1])
        if self.children[index] and high - low > 1:
            low = self._first_end_with_room(index, position, low, high)
        return position < deadlines[rank], slot.ends[low:high]

    def _first_end_with_room(self, index: int, position: int, low: int, high: int) -> int:
        """The rank of the first end that leaves room for the children. It is usually close, so gallop."""
        ends = self.slots[index].ends

        def latest_start(end: int) -> int:
            return self._deadlines(index, end)[0]

        reach = 1
        while low + reach < high and latest_start(ends[low + reach - 1]) < position:
            low += reach
            reach *= 2
        return bisect_left(ends, position, low, min(high, low + reach), key=latest_start)

    def _deadlines(self, parent: int, stop: int) -> list[int]:
        """The latest start of each child if `parent` ends at `stop`, followed by `stop`."""
        if (parent, stop) not in self._cached_deadlines:
            latest = [stop]
            for child in reversed(self.children[parent]):
                slot = self.slots[child]
                end = _last_up_to(slot.ends, latest[-1])
                limit = self._deadlines(child, end)[0] if self.children[child] else end - 1
                latest.append(_last_up_to(slot.starts, limit))
            self._cached_deadlines[parent, stop] = latest[::-1]
        return self._cached_deadlines[parent, stop]


def still_running(running: Running, position: int) -> Running:
    while running and running[-1].stop <= position:
        running = running[:-1]
    return running


def _last_up_to(positions: Sequence[int], limit: int) -> int:
    count = bisect_right(positions, limit)
    return positions[count - 1] if count else _NOWHERE
