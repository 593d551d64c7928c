"""A CTC prefix beam search in which every hypothesis is the beginning of a well-formed tree.

Probabilities are plain numbers, scaled so that the best hypothesis has 1: adding them takes no logarithm.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.inline import to_inline
from speechner.decoding.hotwords import Hotwords
from speechner.decoding.look_ahead import LookAhead, look_aheads
from speechner.decoding.nesting import Nesting
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.prefixes import BOUNDARY, Grammar, Pairs, Prefix, Trace
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import BLANK, Units
from speechner.decoding.word_scores import Lexicon
from speechner.errors import UsageError

_TINY = 1e-100
# However far behind a hypothesis is, it is extended by the units that reach this share of the frame's best.
_ALWAYS_TRIED = 0.05

# Each entry holds a priority, a total probability, a blank probability and a prefix. The total is that of all
# the paths that spell the prefix, and the blank probability that of those among them that end in a blank. The
# priority is the total times the look-ahead. Named tuples would slow the inner loop.
Beam = list[tuple[float, float, float, Prefix]]
_priority = itemgetter(0)


class Frame(NamedTuple):
    """`blank` and `space` are probabilities. `options` holds (probability, unit) to try, likeliest first."""

    number: int
    blank: float
    space: float
    options: list[tuple[float, int]]
    look_ahead: LookAhead


class TreeSearch(WeightedSearch):
    """With no `lm_path`, words and tags get only their bonuses. `names` are hotwords.

    `pairs` and `nesting` come from the training set. `settings.seen_pairs` without `pairs` is a `UsageError`.
    """

    def __init__(
        self,
        units: Units,
        lm_path: Path | None = None,
        settings: BeamSettings | None = None,
        names: Hotwords | None = None,
        pairs: Pairs | None = None,
        nesting: Nesting | None = None,
    ) -> None:
        self.units, self.lm_path, self.settings = units, lm_path, settings or BeamSettings()
        self.names, self.pairs = names or Hotwords(), None if pairs is None else frozenset(pairs)
        self.nesting = nesting
        if self.settings.seen_pairs and pairs is None:
            raise UsageError("seen_pairs: this model's folder does not list the pairs of its training set")
        self._lexicon = Lexicon(lm_path, units.labels) if lm_path else None

    def __reduce__(self) -> tuple[Any, ...]:
        return TreeSearch, (self.units, self.lm_path, self.settings, self.names, self.pairs, self.nesting)

    def best(
        self, posteriors: Posteriors, count: int, settings: BeamSettings | None = None
    ) -> list[Hypothesis]:
        """Up to `count` distinct trees, the best first, with other weights if `settings` is given."""
        settings, units = settings or self.settings, posteriors.units or self.units
        grammar = Grammar(units, self._lexicon, settings, self.names, self.pairs, self.nesting)
        width, floor = max(settings.width, 2 * count - 1), math.exp(settings.beam_floor)
        beam: Beam = [(1.0, 1.0, 1.0, Prefix(Trace(BOUNDARY, None)))]
        log_scale, after_blank = 0.0, True
        for frame in self._frames(posteriors, settings):
            if frame.options:
                # A new prefix must beat the last of a full beam, which is a far tighter bound than the floor.
                threshold = max(floor, _priority(beam[width - 1])) if len(beam) >= width else floor
                candidates = _extend_beam(beam, frame, grammar, threshold)
                log_scale += math.log(_priority(candidates[0]))
                beam, after_blank = _prune(candidates, width, floor, count), False
                continue
            # A frame that allows only the blank changes no ranking, so a run of them costs nothing.
            log_scale += math.log(frame.blank)
            if not after_blank:
                beam = [(priority, total, total, prefix) for priority, total, _, prefix in beam]
                after_blank = True
        return self._finished(beam, grammar, posteriors, log_scale, count)

    def _frames(self, posteriors: Posteriors, settings: BeamSettings) -> Iterator[Frame]:
        inventory = posteriors.units or self.units
        log_probs, meanings = posteriors.log_probs, inventory.meanings
        if not len(log_probs):
            return
        floors = np.array(
            [settings.unit_floor if isinstance(item, str) else settings.tag_floor for item in meanings]
        )
        tried = log_probs >= np.minimum(floors, log_probs.max(axis=1, keepdims=True))
        # Where a tag is likeliest the blank is always allowed, since the tag may be illegal.
        blank_allowed = tried[:, BLANK] | (log_probs.argmax(axis=1) > len(inventory.pieces))
        tried[:, BLANK] = False
        frames, units = tried.nonzero()
        probabilities = np.exp(log_probs[frames, units], dtype=float)
        space = meanings.index(" ") if " " in meanings else BLANK
        spaces = np.bincount(frames, probabilities * (units == space), len(log_probs)).tolist()
        order = np.lexsort((-probabilities, frames))
        units = np.where(units == space, BOUNDARY, units)
        options = list(zip(probabilities[order].tolist(), units[order].tolist(), strict=True))
        blanks = (blank_allowed * np.fmax(np.exp(log_probs[:, BLANK], dtype=float), _TINY)).tolist()
        ahead, first = look_aheads(log_probs, tried, inventory), 0
        for number, stop in enumerate(tried.sum(axis=1).cumsum().tolist()):
            yield Frame(number, blanks[number], spaces[number], options[first:stop], ahead[number])
            first = stop

    def _finished(
        self, beam: Beam, grammar: Grammar, posteriors: Posteriors, log_scale: float, count: int
    ) -> list[Hypothesis]:
        """The best `count` distinct hypotheses among the prefixes that leave no tag open."""
        totals: dict[Prefix, float] = defaultdict(float)
        for _, total, _, prefix in beam:
            if not prefix.stack:
                ended, factor = grammar.ended(prefix)
                totals[ended] += total * factor * grammar.at_end(ended)
        beam_total = sum(totals.values())
        distinct: dict[str, Hypothesis] = {}
        units = posteriors.units or self.units
        for prefix in sorted(totals, key=totals.__getitem__, reverse=True):
            transcript = units.decode(posteriors.emissions_at(_backtrace(prefix.trace)))
            hypothesis = Hypothesis(
                transcript, log_scale + math.log(totals[prefix]), totals[prefix] / beam_total
            )
            # Subwords can spell one tree in several ways.
            distinct.setdefault(to_inline(transcript) if count > 1 else "", hypothesis)
            if len(distinct) == count:
                break
        return list(distinct.values())


def _extend_beam(beam: Beam, frame: Frame, grammar: Grammar, threshold: float) -> Beam:
    """The prefixes that the frame leads to, by falling priority. Those far under `threshold` are skipped."""
    number, blank, space, options, (depth_factors, word_ends) = frame
    best_option, _ = options[0]
    likeliest = max(blank, best_option)
    ending_in_blank: dict[Prefix, float] = {}
    ending_in_unit: dict[Prefix, float] = {}
    for priority, total, blank_probability, prefix in beam:
        # Between words a space spells nothing, as a blank does.
        if silence := blank if prefix.word else blank + space:
            ending_in_blank[prefix] = total * silence
        last_unit, steps = prefix.trace.unit, prefix.steps
        min_mass = likeliest * total * min(threshold / priority, _ALWAYS_TRIED)
        for probability, unit in options:
            mass = total * probability
            if mass < min_mass:
                break
            if unit == BOUNDARY and not prefix.word:
                continue
            if unit == last_unit:
                # CTC merges a repeated unit with the last one, unless a blank came between them.
                merged = (total - blank_probability) * probability
                ending_in_unit[prefix] = ending_in_unit.get(prefix, 0.0) + merged
                mass = blank_probability * probability
                if mass <= min_mass:
                    continue
            longer, factor = steps.get(unit) or grammar.extend(prefix, unit)
            if longer is not None:
                ending_in_unit[longer] = ending_in_unit.get(longer, 0.0) + mass * factor
                if mass > (trace := longer.trace).strength:
                    trace.strength, trace.frame = mass, number
    word_continues, candidates = 1 - word_ends, []
    for prefix in ending_in_blank | ending_in_unit:
        blank_probability = ending_in_blank.get(prefix, 0.0)
        total = blank_probability + ending_in_unit.get(prefix, 0.0)
        priority = total * depth_factors[len(prefix.stack)] * (word_continues + word_ends * prefix.ending)
        candidates.append((priority, total, blank_probability, prefix))
    candidates.sort(key=_priority, reverse=True)
    return candidates


def _prune(candidates: Beam, width: int, floor: float, count: int) -> Beam:
    """The best candidates, rescaled so that the first has a priority of 1.

    A candidate with fewer open tags than all those above it is always kept, so that some tree can end.
    """
    best, _, _, best_prefix = candidates[0]
    min_priority, min_depth = floor * best, len(best_prefix.stack)
    overflows = len(candidates) > width
    seen_per_state: dict[tuple[Any, ...], int] = {}
    beam: Beam = []
    for priority, total, blank_probability, prefix in candidates:
        if len(prefix.stack) < min_depth:
            min_depth = len(prefix.stack)
        elif priority < min_priority or len(beam) >= width:
            if min_depth:
                continue
            break
        if overflows:
            # Recombination: prefixes in the same state never change order, so only `count` of them can win.
            state = prefix.state, prefix.word, prefix.stack, prefix.place, prefix.trace.unit, prefix.match
            seen_per_state[state] = seen = seen_per_state.get(state, 0) + 1
            if seen > count:
                continue
        beam.append((priority / best + _TINY, total / best + _TINY, blank_probability / best, prefix))
    return beam


def _backtrace(last: Trace) -> list[tuple[int | None, int]]:
    """Each unit with its frame, in order. None ends a word."""
    units: list[tuple[int | None, int]] = []
    trace, frame = last, math.inf
    while trace.before:
        if trace.unit == BOUNDARY:
            units.append((None, 0))
        else:
            frame = max(0, min(trace.frame, frame - 1))
            units.append((trace.unit, int(frame)))
        trace = trace.before
    return units[::-1]
