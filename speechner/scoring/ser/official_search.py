"""The left-to-right search of the official scorer, `ne-scoring-gen`, on one stretch.

It charges a slot as unpaired where it starts, and refunds nothing if a later slot pairs with it. Ties go to
the earlier state. Both shape the reported cost, so the order of every loop here matters. A starter
is a slot that starts at the current position.

Dropping the states that pass a ceiling is much quicker and finds the same best score, but it can reorder
ties. Its answer is taken only when all the tied matchings have the same true cost and as many correct pairs.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from speechner.annotation.quaero import NOISY
from speechner.scoring.ser.placement import Extent, Placement, Running, still_running
from speechner.scoring.ser.slots import POINT, Pair, inverted, pair_cost, unpaired_cost
from speechner.scoring.ser.stretches import Stretch

# Limits on work rather than on time, so that every machine gives the same score.
_STEPS_PER_STRETCH = 60_000
_STEPS_PER_SLOT = 500
_STEPS_PER_POSITION = 30_000
_MOST_ENDS = 32
# The score ceilings to try, in half points above what the difference in the number of slots costs.
_CEILINGS = (2, 5, 10)

_CLOSED = -1
# (reference, hypothesis) for each pair with an open slot, sorted. The other slot may be `_CLOSED`.
_Links = tuple[tuple[int, int], ...]
# How many reference slots are placed, which of them are running, and the links. Nothing else matters later.
_Key = tuple[int, Running, _Links]
# One option for every starter: its cost if no span is right, the earlier charges that the true cost
# refunds, a bit per new pair, a bit per new pair of equal labels, the new pairs, and all the links.
_Combination = tuple[int, int, int, int, _Links, _Links]
# The earlier trail, the pairs made at one position, and the extents that they were made with.
_Trail = tuple["_Trail | None", _Links, Running]
# The refunds and the number of correct pairs, or None once tied matchings have disagreed on them.
_Tally = tuple[int, int] | None
# The score, the tally and the trail of each state.
_States = dict[_Key, tuple[int, _Tally, _Trail | None]]
_NO_STATE = (math.inf, None, None)


class _Pairings(NamedTuple):
    """What the starters may do, given which reference slots are running and which start."""

    placed: int
    unpaired: int
    # For each starter: its possible pairs, each with what it adds to the four numbers of a combination.
    options: list[list[tuple[tuple[int, int], int, int, int, int]]]
    known: dict[_Links, list[_Combination]]


class _Best(NamedTuple):
    """The pairs of a matching, and whether all those that tie with it have the same true cost."""

    pairs: list[Pair]
    ties_agree: bool


class _TooTangledError(Exception):
    pass


def official_search(stretch: Stretch) -> list[Pair] | None:
    """The pairs that the official scorer makes, or None if finding them takes too many steps."""
    if any(len(slot.ends) > _MOST_ENDS for slot in stretch.references):
        return None
    search = _Search(stretch)
    floor = POINT * abs(len(stretch.references) - len(stretch.hypotheses))
    try:
        for ceiling in _CEILINGS:
            if found := search.run(floor + ceiling):
                if found.ties_agree:
                    return found.pairs
                break
        found = search.run(math.inf)
        return found.pairs if found else None
    except _TooTangledError:
        return None


class _Search:
    def __init__(self, stretch: Stretch) -> None:
        self.stretch = stretch
        self.references, self.hypotheses = stretch.references, stretch.hypotheses
        self.placement = Placement(stretch.references)
        self.steps = self.limit = 0
        self.position = 0
        self.covering: list[int] = []
        self.starters: list[int] = []
        self.noisy = any(
            slot.label == NOISY for slots in (self.references, self.hypotheses) for slot in slots
        )

    def run(self, ceiling: float) -> _Best | None:
        """The best matching, or None if no score is within the ceiling."""
        self.steps = 0
        surplus = len(self.references) - len(self.hypotheses)
        budget = _STEPS_PER_STRETCH + _STEPS_PER_SLOT * (len(self.references) + len(self.hypotheses))
        states: _States = {(0, (), ()): (0, (0, 0), None)}
        for self.position, self.covering, self.starters in self.stretch.sweep():  # noqa: B020
            # Each position adds a few steps, so that length alone does not exhaust the budget.
            budget += 16
            self.limit = min(budget, self.steps + _STEPS_PER_POSITION)
            surplus += len(self.starters)
            states = self._expanded(states, ceiling, surplus)
            if not states:
                return None
        ((_, tally, trail),) = states.values()
        pairs = []
        while trail:
            trail, made, running = trail
            for reference, hypothesis in made:
                slot = self.hypotheses[hypothesis]
                pairs.append(Pair(reference, hypothesis, (reference, slot.first, slot.stop) in running))
        return _Best(pairs, tally is not None)

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.limit:
            raise _TooTangledError

    def _expanded(self, states: _States, ceiling: float, surplus: int) -> _States:
        """`surplus` is the number of reference slots, less that of the hypothesis slots yet to start."""
        merged: _States = {}
        # Many states differ only by their extents, or only by their links.
        moves: dict[tuple[int, Running], list[tuple[Running, int, _Pairings]]] = {}
        cached_pairings: dict[tuple[int, int, int], _Pairings] = {}
        open_links: dict[_Links, _Links] = {}
        for (placed, running, links), (score, tally, trail) in states.items():
            if (kept := open_links.get(links)) is None:
                kept = open_links[links] = self._still_open(links)
            if (ways := moves.get((placed, running))) is None:
                ways = moves[placed, running] = list(self._moves(placed, running, cached_pairings))
            for extents, same_spans, pairings in ways:
                # Each slot that one side still has over the other will cost at least a half point.
                max_score = ceiling - (0 if self.noisy else abs(surplus - pairings.placed))
                self._spend(1)
                if score > max_score:
                    continue
                if (combinations := pairings.known.get(kept)) is None:
                    combinations = pairings.known[kept] = self._combinations(pairings, kept)
                self._spend(len(combinations))
                for cost, refund, mask, same_labels, made, new_links in combinations:
                    total = score + cost - (mask & same_spans).bit_count()
                    if total > max_score:
                        continue
                    key = (pairings.placed, extents, new_links)
                    rival_score, rival_tally, rival_trail = merged.get(key, _NO_STATE)
                    if total > rival_score:
                        continue
                    new_tally = None
                    if tally is not None:
                        refunds, correct = tally
                        new_tally = refunds + refund, correct + (same_labels & same_spans).bit_count()
                    # A dict keeps a replaced key in its first place, as the official list does.
                    if total < rival_score:
                        merged[key] = (total, new_tally, (trail, made, extents) if made else trail)
                    elif new_tally != rival_tally:
                        merged[key] = (total, None, rival_trail)
        return merged

    def _moves(
        self, placed: int, running: Running, cached_pairings: dict[tuple[int, int, int], _Pairings]
    ) -> Iterator[tuple[Running, int, _Pairings]]:
        running = still_running(running, self.position)
        for extents, same_spans in self._placements(placed, running, 0):
            new_placed = placed + len(extents) - len(running)
            situation = (running[-1].slot if running else -1, placed, new_placed)
            if situation not in cached_pairings:
                cached_pairings[situation] = self._pairings(running, range(placed, new_placed))
            yield extents, same_spans, cached_pairings[situation]

    def _placements(self, placed: int, running: Running, same_spans: int) -> Iterator[tuple[Running, int]]:
        """The extents after each way to start slots here, with a bit for each pair of equal spans."""
        self._spend(1)
        may_wait, ends = self.placement.choices(placed, running, self.position)
        if may_wait:
            yield running, same_spans
        for end in ends:
            bits = sum(
                self._bit(placed, other) for other in self.starters if self.hypotheses[other].stop == end
            )
            extents = (*running, Extent(placed, self.position, end))
            yield from self._placements(placed + 1, extents, same_spans | bits)

    def _bit(self, reference: int, hypothesis: int) -> int:
        return 1 << self.references[reference].depth * len(self.covering) + self.hypotheses[hypothesis].depth

    def _pairings(self, earlier: Running, placed_here: range) -> _Pairings:
        options = [[(reference, other) for other in self.covering] for reference in placed_here]
        options += [[(extent.slot, hypothesis) for extent in earlier] for hypothesis in self.starters]
        unpaired = sum(unpaired_cost(self.references[index].label) for index in placed_here)
        unpaired += sum(unpaired_cost(self.hypotheses[index].label) for index in self.starters)
        with_changes = [
            [(pair, *self._pair_changes(*pair, placed_here)) for pair in pairs] for pairs in options if pairs
        ]
        return _Pairings(placed_here.stop, unpaired, with_changes, {})

    def _combinations(self, pairings: _Pairings, links: _Links) -> list[_Combination]:
        found: list[_Combination] = [(pairings.unpaired, 0, 0, 0, (), links)]
        # The first starter's option changes fastest, so it is chosen last.
        for partners in reversed(pairings.options):
            self._spend(len(found) * len(partners))
            longer = []
            for combination in found:
                longer.append(combination)
                cost, refund, mask, same_labels, made, current = combination
                for pair, added_cost, charged, bit, same_label_bit in partners:
                    if self._allowed(*pair, current):
                        numbers = (
                            cost + added_cost,
                            refund + charged,
                            mask | bit,
                            same_labels | same_label_bit,
                        )
                        longer.append((*numbers, (*made, pair), tuple(sorted((*current, pair)))))
            found = longer
        return found

    def _pair_changes(self, reference: int, hypothesis: int, placed_here: range) -> tuple[int, int, int, int]:
        """What a pair changes in a combination that left its starters unpaired."""
        ref_label, hyp_label = self.references[reference].label, self.hypotheses[hypothesis].label
        cost, bit = pair_cost(ref_label, hyp_label, False), self._bit(reference, hypothesis)
        saved = unpaired_cost(ref_label) * (reference in placed_here) + unpaired_cost(hyp_label) * (
            hypothesis in self.starters
        )
        charged = unpaired_cost(ref_label) + unpaired_cost(hyp_label) - saved
        return cost - saved, charged, bit if cost else 0, bit if ref_label == hyp_label else 0

    def _allowed(self, reference: int, hypothesis: int, links: _Links) -> bool:
        ref_depth, hyp_depth = self.references[reference].depth, self.hypotheses[hypothesis].depth
        for one, other in links:
            if one == reference or other == hypothesis:
                return False
            if (
                one != _CLOSED
                and other != _CLOSED
                and inverted(ref_depth, hyp_depth, self.references[one], self.hypotheses[other])
            ):
                return False
        return True

    def _still_open(self, links: _Links) -> _Links:
        """A reference slot stays open until its last allowed end, whichever end it took."""
        kept = []
        for reference, hypothesis in links:
            if reference != _CLOSED and self.references[reference].ends[-1] <= self.position:
                reference = _CLOSED
            if hypothesis != _CLOSED and self.hypotheses[hypothesis].stop <= self.position:
                hypothesis = _CLOSED
            if reference != _CLOSED or hypothesis != _CLOSED:
                kept.append((reference, hypothesis))
        return tuple(sorted(kept))
