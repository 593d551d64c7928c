"""A beam search for the stretches that are too tangled for the official one. Its time is linear.

It minimises the same expression and makes only legal pairs, but decides one slot at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from speechner.scoring.ser.placement import Extent, Placement, Running, still_running
from speechner.scoring.ser.slots import POINT, Pair, inverted, pair_cost, unpaired_cost
from speechner.scoring.ser.stretches import Stretch

_MAX_WIDTH, _MIN_WIDTH = 16, 2
_STATES_PER_STRETCH = 8_000
_MAX_PARTNERS = 3
_SPARE_ENDS = 6
_MANY_CHILDREN = 64

_Trail = tuple["_Trail | None", Pair]


class _State(NamedTuple):
    score: int
    placed: int
    # Hypothesis slots that have been paired or charged.
    settled: int
    running: Running
    # The pairs with a slot that covers the current position.
    pairs: tuple[Pair, ...]
    trail: _Trail | None


def bounded_search(stretch: Stretch) -> list[Pair]:
    return _Search(stretch).run()


class _Search:
    def __init__(self, stretch: Stretch) -> None:
        self.stretch = stretch
        self.references, self.hypotheses = stretch.references, stretch.hypotheses
        self.placement = Placement(stretch.references)
        size = stretch.stop - stretch.first + len(self.references) + len(self.hypotheses)
        self.width = max(_MIN_WIDTH, min(_MAX_WIDTH, _STATES_PER_STRETCH // size))

    def run(self) -> list[Pair]:
        beam = [_State(0, 0, 0, (), (), None)]
        for position, covering, starters in self.stretch.sweep():
            beam = self._placed([self._moved(state, position) for state in beam], position, covering)
            for starter in starters:
                beam = self._best(new for state in beam for new in self._with_hypothesis(state, starter))
        pairs = []
        trail = min(beam, key=lambda state: state.score).trail
        while trail:
            trail, pair = trail
            pairs.append(pair)
        return pairs

    def _best(self, states: Iterable[_State]) -> list[_State]:
        surplus = len(self.references) - len(self.hypotheses)

        # States have not all dealt with as many slots, and what one side has over the other will be charged.
        def estimated_cost(state: _State) -> tuple[int, int]:
            return state.score + POINT * abs(surplus - state.placed + state.settled), -len(state.pairs)

        kept: dict[tuple[int, Running, tuple[Pair, ...]], _State] = {}
        for state in sorted(states, key=estimated_cost):
            kept.setdefault((state.placed, state.running, state.pairs), state)
            if len(kept) == self.width:
                break
        return list(kept.values())

    def _moved(self, state: _State, position: int) -> _State:
        running = still_running(state.running, position)
        slots = [extent.slot for extent in running]
        pairs = tuple(
            pair
            for pair in state.pairs
            if pair.reference in slots or self.hypotheses[pair.hypothesis].stop > position
        )
        return _State(state.score, state.placed, state.settled, running, pairs, state.trail)

    def _placed(self, growing: list[_State], position: int, covering: Sequence[int]) -> list[_State]:
        done = []
        while growing:
            longer: list[_State] = []
            for state in growing:
                may_wait, ends = self.placement.choices(state.placed, state.running, position)
                if ends and len(self.placement.children[state.placed]) > _MANY_CHILDREN:
                    # Each extent tried costs a pass over the children.
                    may_wait, ends = False, ends[-1:]
                if may_wait:
                    done.append(state)
                if ends:
                    longer += self._with_reference(state, position, ends, covering)
            growing = self._best(longer) if longer else []
        return self._best(done)

    def _with_reference(
        self, state: _State, position: int, ends: Sequence[int], covering: Sequence[int]
    ) -> Iterator[_State]:
        index = state.placed
        slot = self.references[index]
        free = [other for other in covering if self._allowed(state, index, other, position)]
        free.sort(key=lambda other: self.hypotheses[other].label != slot.label)
        del free[_MAX_PARTNERS:]
        tried = {ends[0], *(self.hypotheses[other].stop for other in free)}
        if self.placement.children[index]:
            # Room for the children, but not so much as to block the rest of a long run.
            tried.add(ends[: _SPARE_ENDS + 1][-1])
        for end in sorted(end for end in tried if end in ends):
            running = (*state.running, Extent(index, position, end))
            score = state.score + unpaired_cost(slot.label)
            yield _State(score, index + 1, state.settled, running, state.pairs, state.trail)
            for other in free:
                partner = self.hypotheses[other]
                pair = Pair(index, other, (partner.first, partner.stop) == (position, end))
                score = state.score + pair_cost(slot.label, partner.label, pair.same_span)
                settled = state.settled + (partner.first == position)
                yield _State(score, index + 1, settled, running, (*state.pairs, pair), (state.trail, pair))

    def _with_hypothesis(self, state: _State, index: int) -> Iterator[_State]:
        if any(pair.hypothesis == index for pair in state.pairs):
            yield state
            return
        slot = self.hypotheses[index]
        score, placed, settled, running, pairs, trail = state
        yield _State(score + unpaired_cost(slot.label), placed, settled + 1, running, pairs, trail)
        for extent in running:
            if extent.first < slot.first and self._allowed(state, extent.slot, index, slot.first):
                pair = Pair(extent.slot, index, False)
                cost = pair_cost(self.references[extent.slot].label, slot.label, False)
                yield _State(score + cost, placed, settled + 1, running, (*pairs, pair), (trail, pair))

    def _allowed(self, state: _State, reference: int, hypothesis: int, position: int) -> bool:
        if any(pair.reference == reference or pair.hypothesis == hypothesis for pair in state.pairs):
            return False
        slot = self.hypotheses[hypothesis]
        running = [extent.slot for extent in state.running]
        depth = self.references[reference].depth
        return not any(
            inverted(depth, slot.depth, self.references[one], self.hypotheses[other])
            for one, other, _ in state.pairs
            if one in running and self.hypotheses[other].stop > position
        )
