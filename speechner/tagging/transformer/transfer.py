"""Starting a transformer tagger from another.

A new label copies the weights of the label that the parent gave to the same words, with a lower bias.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from speechner.annotation.levels import JOINER, OUTSIDE, split_tag
from speechner.annotation.quaero import COMPONENTS
from speechner.annotation.transcript import Transcript
from speechner.tagging.transformer.level_targets import LevelTargets
from speechner.tagging.transformer.tagger import TransformerTagger

_SAMPLED_LINES = 256
# How far a new tag's bias starts below that of the tag it copies, or below O's if it copies none.
_BIAS_BELOW_TAG, _BIAS_BELOW_OUTSIDE = 1.0, 4.0


def inherited_weights(
    parent: TransformerTagger,
    targets: LevelTargets,
    train: Sequence[Transcript],
    handicap: float | None = None,
) -> dict[str, torch.Tensor]:
    """The parent's weights, with its heads laid out for the labels and tags of `targets`.

    `handicap` is how far the bias of every new tag is lowered, instead of the usual amounts.
    """
    weights = {name: torch.from_numpy(value.astype(np.float32)) for name, value in parent.weights.items()}
    labels, width = parent.description["labels"], len(weights["centre"])
    replaced = {label: label for label in labels} | _replaced_labels(parent, train)
    for level, tag_set in enumerate(targets.tag_sets):
        prefix, known = (
            f"heads.{level}",
            {tag: row for row, tag in enumerate(parent.description["tags"][level])},
        )
        hidden = torch.nn.functional.pad(weights[f"{prefix}.hidden.weight"], (0, 1))
        # After the word's vector come the B and I parts of each level above, then one flag. -1 is all zeros.
        parts = (
            width + 2 * (rank * len(labels) + labels.index(replaced[label])) + begins
            if label in replaced
            else -1
            for rank in range(level)
            for label in targets.labels
            for begins in (0, 1)
        )
        weights[f"{prefix}.hidden.weight"] = hidden[:, [*range(width), *parts, *[-2] * bool(level)]]
        originals = [_rewritten(tag, replaced) for tag in tag_set.tags]
        rows = [known.get(original, known[OUTSIDE]) for original in originals]
        penalties = [
            0.0
            if tag in known
            else handicap or (_BIAS_BELOW_TAG if original in known else _BIAS_BELOW_OUTSIDE)
            for tag, original in zip(tag_set.tags, originals, strict=True)
        ]
        weights[f"{prefix}.output.weight"] = weights[f"{prefix}.output.weight"][rows]
        weights[f"{prefix}.output.bias"] = weights[f"{prefix}.output.bias"][rows] - torch.tensor(penalties)
    return weights


def _rewritten(tag: str, replaced: Mapping[str, str]) -> str:
    parts = (f"{'B' if begins else 'I'}-{replaced.get(label, label)}" for begins, label in split_tag(tag))
    return JOINER.join(parts) or OUTSIDE


def _replaced_labels(parent: TransformerTagger, train: Sequence[Transcript]) -> dict[str, str]:
    """For each new label, the one that the parent most often gives its words and the user did not keep."""
    known = set(parent.description["labels"])
    lines = [line for line in train if any(node.label not in known for node, _ in line.nodes())]
    lines = lines[:: 1 + len(lines) // _SAMPLED_LINES]
    pairs: Counter[tuple[str, str]] = Counter()
    for line, found in zip(lines, parent.tag(lines), strict=True):
        kept = {(node.label, node.span) for node, _ in line.nodes()}
        dropped: dict[tuple[int, int], str] = {}
        for node, _ in found.nodes():
            if (node.label, node.span) not in kept:
                dropped.setdefault(node.span, node.label)
        for node, depth in line.nodes():
            old = dropped.get(node.span)
            if old and node.label not in known and (depth or old not in COMPONENTS):
                pairs[node.label, old] += 1
    return dict(pair for pair, _ in reversed(pairs.most_common()))
