"""A CTC prefix beam search in which every hypothesis is the beginning of a well-formed tree.

Probabilities are plain numbers, scaled so that the best hypothesis has 1: adding them takes no logarithm.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from speechner.annotation.hypothesis import Hypothesis
from speechner.annotation.inline import to_inline
from speechner.decoding.names import Names
from speechner.decoding.nesting import Nesting
from speechner.decoding.outlook import Outlook, outlooks
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.prefixes import BOUNDARY, Grammar, Pairs, Prefix, Trace
from speechner.decoding.search import WeightedSearch
from speechner.decoding.settings import BeamSettings
from speechner.decoding.units import BLANK, Units
from speechner.decoding.word_scores import Lexicon
from speechner.errors import UsageError

_TINY = 1e-100
# However far behind a hypothesis is, it goes on with the units that reach this share of the frame's best.
_ALWAYS_TRIED = 0.05
_first = itemgetter(0)

# A prefix's promise (its probability times its outlook), its probability, the part of that whose paths end in
# a blank, and the prefix.
Beam = list[tuple[float, float, float, Prefix]]
# A frame's number, the probabilities of the blank and of the space, the units to try, likeliest first, and
# the outlook after it.
Frame = tuple[int, float, float, list[tuple[float, int]], Outlook]


class TreeSearch(WeightedSearch):
    """With no `lm_path`, words and tags earn their bonuses alone. `pairs` serves `settings.seen_pairs`."""

    def __init__(
        self,
        units: Units,
        lm_path: Path | None = None,
        settings: BeamSettings | None = None,
        names: Names | None = None,
        pairs: Pairs | None = None,
        nesting: Nesting | None = None,
    ) -> None:
        self.units, self.lm_path, self.settings = units, lm_path, settings or BeamSettings()
        self.names, self.pairs = names or Names(), None if pairs is None else frozenset(pairs)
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
        settings = settings or self.settings
        grammar = Grammar(self.units, self._lexicon, settings, self.names, self.pairs, self.nesting)
        width, floor = max(settings.width, 2 * count - 1), math.exp(settings.beam_floor)
        beam: Beam = [(1.0, 1.0, 1.0, Prefix(Trace(BOUNDARY, None)))]
        scale, resting = 0.0, True
        for frame in self._frames(posteriors, settings):
            if frame[3]:
                # A full beam shows what a newcomer must beat, far better than the floor does.
                needed = max(floor, beam[width - 1][0]) if len(beam) >= width else floor
                ranked = _advanced(beam, frame, grammar, needed)
                scale += math.log(ranked[0][0])
                beam, resting = _pruned(ranked, width, floor, count), False
                continue
            # A blank alone changes no ranking, so a run of them costs nothing.
            scale += math.log(frame[1])
            if not resting:
                beam, resting = [(promise, total, total, prefix) for promise, total, _, prefix in beam], True
        return self._finished(beam, grammar, posteriors, scale, count)

    def _frames(self, posteriors: Posteriors, settings: BeamSettings) -> Iterator[Frame]:
        log_probs, meanings = posteriors.log_probs, self.units.meanings
        if not len(log_probs):
            return
        floors = np.array(
            [settings.unit_floor if isinstance(item, str) else settings.tag_floor for item in meanings]
        )
        tried = log_probs >= np.minimum(floors, log_probs.max(axis=1, keepdims=True))
        # Where a tag is likeliest the blank always stays, since the tag may be illegal.
        may_rest = tried[:, BLANK] | (log_probs.argmax(axis=1) > len(self.units.pieces))
        tried[:, BLANK] = False
        frames, units = tried.nonzero()
        probabilities = np.exp(log_probs[frames, units], dtype=float)
        space = meanings.index(" ") if " " in meanings else BLANK
        spaces = np.bincount(frames, probabilities * (units == space), len(log_probs)).tolist()
        order = np.lexsort((-probabilities, frames))
        units = np.where(units == space, BOUNDARY, units)
        options = list(zip(probabilities[order].tolist(), units[order].tolist(), strict=True))
        blanks = (may_rest * np.fmax(np.exp(log_probs[:, BLANK], dtype=float), _TINY)).tolist()
        ahead, first = outlooks(log_probs, tried, self.units), 0
        for number, stop in enumerate(tried.sum(axis=1).cumsum().tolist()):
            yield number, blanks[number], spaces[number], options[first:stop], ahead[number]
            first = stop

    def _finished(
        self, beam: Beam, grammar: Grammar, posteriors: Posteriors, scale: float, count: int
    ) -> list[Hypothesis]:
        totals: dict[Prefix, float] = defaultdict(float)
        for _, total, _, prefix in beam:
            if not prefix.stack:
                ended, factor = grammar.ended(prefix)
                totals[ended] += total * factor * grammar.at_end(ended)
        whole = sum(totals.values())
        found: dict[str, Hypothesis] = {}
        for prefix in sorted(totals, key=totals.__getitem__, reverse=True):
            transcript = self.units.decode(posteriors.emissions_at(_history(prefix.trace)))
            hypothesis = Hypothesis(transcript, scale + math.log(totals[prefix]), totals[prefix] / whole)
            # Subwords can spell one tree in several ways.
            found.setdefault(to_inline(transcript) if count > 1 else "", hypothesis)
            if len(found) == count:
                break
        return list(found.values())


def _advanced(beam: Beam, frame: Frame, grammar: Grammar, floor: float) -> Beam:
    """Every prefix that the frame leads to, the most promising first."""
    number, blank, space, options, (by_depth, ends) = frame
    likeliest = max(blank, options[0][0])
    resting: dict[Prefix, float] = {}
    sounding: dict[Prefix, float] = {}
    for promise, total, rested, prefix in beam:
        # Between words a space spells nothing, as a blank does.
        if silence := blank if prefix.word else blank + space:
            resting[prefix] = total * silence
        last, steps = prefix.trace.unit, prefix.steps
        least = likeliest * total * min(floor / promise, _ALWAYS_TRIED)
        for probability, unit in options:
            mass = total * probability
            if mass < least:
                break
            if unit == BOUNDARY and not prefix.word:
                continue
            if unit == last:
                sounding[prefix] = sounding.get(prefix, 0.0) + (total - rested) * probability
                mass = rested * probability
                if mass <= least:
                    continue
            longer, factor = steps.get(unit) or grammar.extend(prefix, unit)
            if longer is not None:
                sounding[longer] = sounding.get(longer, 0.0) + mass * factor
                if mass > (trace := longer.trace).strength:
                    trace.strength, trace.frame = mass, number
    goes_on, ranked = 1 - ends, []
    for prefix in resting | sounding:
        rested = resting.get(prefix, 0.0)
        total = rested + sounding.get(prefix, 0.0)
        promise = total * by_depth[len(prefix.stack)] * (goes_on + ends * prefix.ending)
        ranked.append((promise, total, rested, prefix))
    ranked.sort(key=_first, reverse=True)
    return ranked


def _pruned(ranked: Beam, width: int, floor: float, count: int) -> Beam:
    """The best, rescaled. So that some tree can end, one with fewer open tags than all above it stays."""
    best = ranked[0][0]
    least, crowded, shallowest = floor * best, len(ranked) > width, len(ranked[0][3].stack)
    futures: dict[tuple[Any, ...], int] = {}
    beam: Beam = []
    for promise, total, rested, prefix in ranked:
        if len(prefix.stack) < shallowest:
            shallowest = len(prefix.stack)
        elif promise < least or len(beam) >= width:
            if shallowest:
                continue
            break
        if crowded:
            # Prefixes that differ only in the past would stay in the same order for ever.
            future = prefix.state, prefix.word, prefix.stack, prefix.place, prefix.trace.unit, prefix.match
            futures[future] = alike = futures.get(future, 0) + 1
            if alike > count:
                continue
        beam.append((promise / best + _TINY, total / best + _TINY, rested / best, prefix))
    return beam


def _history(last: Trace) -> list[tuple[int | None, int]]:
    """Each unit with its frame, in order. None ends a word."""
    history: list[tuple[int | None, int]] = []
    trace, frame = last, math.inf
    while trace.before:
        if trace.unit == BOUNDARY:
            history.append((None, 0))
        else:
            frame = max(0, min(trace.frame, frame - 1))
            history.append((trace.unit, int(frame)))
        trace = trace.before
    return history[::-1]
