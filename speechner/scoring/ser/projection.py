"""Carrying the reference's slots over to the words of the hypothesis, by the word alignment.

A boundary between two adjacent correct words is exact. One in or beside a run of errors, insertions
included, may fall anywhere in that run. A slot for which the run has no word left is lost.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import NamedTuple

from speechner.annotation.transcript import Entity, Transcript
from speechner.scoring.ser.slots import FuzzySlot
from speechner.scoring.words.alignment import Alignment

_NEIGHBOURS = 3
_COMPARED_LETTERS = 40


class _ErrorRun(NamedTuple):
    """The gaps between words, on each side, from one correct word to the next."""

    reference: range
    hypothesis: range


def project_by_words(reference: Transcript, alignment: Alignment) -> list[FuzzySlot | None]:
    """An item per node of the reference: None for one that is left with no words."""
    # The run of each reference gap. Most runs are a single gap.
    runs: list[_ErrorRun] = []
    edges = [(-1, -1), *alignment.matches(), (len(alignment.reference), len(alignment.hypothesis))]
    for (ref_before, hyp_before), (ref_after, hyp_after) in pairwise(edges):
        run = _ErrorRun(range(ref_before + 1, ref_after + 1), range(hyp_before + 1, hyp_after + 1))
        runs += [run] * len(run.reference)

    def inside_one_run(entity: Entity) -> bool:
        return runs[entity.first] is runs[entity.stop]

    nodes = list(reference.nodes())
    leaves = [entity for entity, _ in nodes if not entity.children and inside_one_run(entity)]
    with_words = {
        leaf.first
        for run, in_run in groupby(leaves, key=lambda leaf: runs[leaf.first])
        for leaf in _leaves_with_words(list(in_run), run, alignment)
    }

    def survives(entity: Entity) -> bool:
        return not inside_one_run(entity) or entity.first in with_words or any(map(survives, entity.children))

    return [
        FuzzySlot(entity.label, runs[entity.first].hypothesis, runs[entity.stop].hypothesis, depth)
        if survives(entity)
        else None
        for entity, depth in nodes
    ]


def _leaves_with_words(leaves: Sequence[Entity], run: _ErrorRun, alignment: Alignment) -> Sequence[Entity]:
    """The leaves of one run that get a word of their own. If words are short, the closest spellings do.

    The alignment cannot decide this: to it, deleting any one word of a run costs the same.
    """
    gaps = run.hypothesis
    word_count = len(gaps) - 1
    if len(leaves) <= word_count or not word_count:
        return leaves[:word_count]

    def similarity(leaf: Entity) -> float:
        middle = gaps.start + (leaf.first - run.reference.start) * word_count // (len(run.reference) - 1)
        nearby = alignment.hypothesis[
            max(gaps[0], middle - _NEIGHBOURS) : min(gaps[-1], middle + _NEIGHBOURS)
        ]
        spelling = "".join(alignment.reference[leaf.first : leaf.stop])[:_COMPARED_LETTERS]
        return max(SequenceMatcher(None, spelling, word[:_COMPARED_LETTERS]).ratio() for word in nearby)

    return sorted(leaves, key=similarity, reverse=True)[:word_count]
