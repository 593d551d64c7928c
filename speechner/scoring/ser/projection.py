"""Carrying the reference's slots over to the words of the hypothesis, by the word alignment.

A boundary between two adjacent correct words is exact. One in or beside a run of errors, insertions
included, may fall anywhere in that run. A slot for which the run has no word left is lost.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from speechner.annotation.transcript import Entity, Transcript
from speechner.scoring.ser.slots import FuzzySlot
from speechner.scoring.words.alignment import Alignment

_NEIGHBOURS = 3


def project_by_words(reference: Transcript, alignment: Alignment) -> list[FuzzySlot | None]:
    """An item per node of the reference: None for one that is left with no words."""
    # For each reference gap, its run of errors as gaps of both sides. Most runs are a single gap.
    runs: list[tuple[range, range]] = []
    edges = [(-1, -1), *alignment.matches(), (len(alignment.reference), len(alignment.hypothesis))]
    for before, after in pairwise(edges):
        run = range(before[0] + 1, after[0] + 1), range(before[1] + 1, after[1] + 1)
        runs += [run] * len(run[0])

    def misheard(entity: Entity) -> bool:
        return runs[entity.first] is runs[entity.stop]

    nodes = list(reference.nodes())
    leaves = [entity for entity, _ in nodes if not entity.children and misheard(entity)]
    housed = {
        leaf.first
        for run, rivals in groupby(leaves, key=lambda leaf: runs[leaf.first])
        for leaf in _housed(list(rivals), *run, alignment)
    }

    def survives(entity: Entity) -> bool:
        return not misheard(entity) or entity.first in housed or any(map(survives, entity.children))

    return [
        FuzzySlot(entity.label, runs[entity.first][1], runs[entity.stop][1], depth)
        if survives(entity)
        else None
        for entity, depth in nodes
    ]


def _housed(leaves: Sequence[Entity], ours: range, theirs: range, alignment: Alignment) -> Sequence[Entity]:
    """Each leaf needs a word of its own. When the run is short of words, they go to the closest spellings.

    The alignment cannot say: to it, deleting any one word of a run costs the same.
    """
    room = len(theirs) - 1
    if len(leaves) <= room or not room:
        return leaves[:room]

    def likeness(leaf: Entity) -> float:
        middle = theirs[0] + (leaf.first - ours[0]) * room // (len(ours) - 1)
        nearby = alignment.hypothesis[
            max(theirs[0], middle - _NEIGHBOURS) : min(theirs[-1], middle + _NEIGHBOURS)
        ]
        spelling = "".join(alignment.reference[leaf.first : leaf.stop])[:40]
        return max(SequenceMatcher(None, spelling, word[:40]).ratio() for word in nearby)

    return sorted(leaves, key=likeness, reverse=True)[:room]
