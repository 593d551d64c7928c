"""The three BIO levels of Caubrière et al. (2020): roots, inner nodes, leaves.

A root is on level 1 even when it has no child. On level 2, the nodes above one word are joined,
outermost first: `B-org.adm+B-loc.adm.town`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from speechner.annotation.transcript import MAX_DEPTH, Entity, Transcript

LEVELS = 3
OUTSIDE = "O"
JOINER = "+"


def to_levels(transcript: Transcript) -> list[list[str]]:
    """One tag per word, for each of the three levels."""
    parts: list[list[list[str]]] = [[[] for _ in transcript.words] for _ in range(LEVELS)]
    for entity, depth in transcript.nodes():
        level = 0 if depth == 0 else 1 if entity.children else 2
        for index in range(entity.first, entity.stop):
            parts[level][index].append(f"{'B' if index == entity.first else 'I'}-{entity.label}")
    return [[JOINER.join(tags) or OUTSIDE for tags in level] for level in parts]


def split_tag(tag: str) -> list[tuple[bool, str]]:
    """The (begins, label) pairs that a tag joins."""
    return [] if tag == OUTSIDE else [(part[0] == "B", part[2:]) for part in tag.split(JOINER)]


@dataclass(slots=True)
class _Growing:
    level: int
    label: str
    first: int
    children: list[Entity] = field(default_factory=list)


def from_levels(
    transcript: Transcript,
    levels: Sequence[Sequence[str]],
    probabilities: Sequence[Sequence[float]] | None = None,
) -> Transcript:
    """Give `transcript` the tree that the levels describe, repaired as `events` documents.

    A lower level cannot start a tree: its tags outside every root are dropped, one repair per node.
    A node's confidence is the mean probability of its words' tags on its level.
    """
    roots: list[Entity] = []
    stack: list[_Growing] = []
    repairs = 0

    def close_down_to(depth: int, stop: int) -> None:
        while len(stack) > depth:
            node = stack.pop()
            confidence = fmean(probabilities[node.level][node.first : stop]) if probabilities else None
            entity = Entity(node.label, node.first, stop, tuple(node.children), confidence)
            (stack[-1].children if stack else roots).append(entity)

    for index, tags in enumerate(zip(*levels, strict=True)):
        path = [(level, *part) for level, tag in enumerate(tags) for part in split_tag(tag)][:MAX_DEPTH]
        if tags[0] == OUTSIDE:
            repairs += sum(begins for _, begins, _ in path)
            path = []
        continued = 0
        for node, (level, begins, label) in zip(stack, path, strict=False):
            if begins or (node.level, node.label) != (level, label):
                break
            continued += 1
        close_down_to(continued, index)
        for level, begins, label in path[continued:]:
            repairs += not begins
            stack.append(_Growing(level, label, index))
    close_down_to(0, len(transcript.words))
    return transcript.with_entities(roots, repairs)
