"""Teaching a transformer tagger from a few lines, without changing any weight that it has.

Each head gains hidden units. They learn the words on which the lines and the tagger disagree, and to stay
silent on the other words and on replayed sentences.
"""

import logging
from collections.abc import Sequence

import numpy as np

from speechner.annotation.levels import LEVELS
from speechner.annotation.quaero import COMPONENTS
from speechner.annotation.transcript import Transcript, walk
from speechner.tagging.tagger import languages_of
from speechner.tagging.transformer.added_units import Units, Words, train_units
from speechner.tagging.transformer.heads import Heads
from speechner.tagging.transformer.level_targets import LevelTargets, Targets
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.styles import FIXED_STYLES, as_written
from speechner.tagging.transformer.tagger import TransformerTagger
from speechner.tagging.transformer.transfer import inherited_weights

log = logging.getLogger(__name__)

# How far the logit of a new tag starts below that of the tag it copies, so that it takes nothing from it.
_HANDICAP = 7.0


def extend(
    parent: TransformerTagger,
    train: Sequence[Transcript],
    replay: Sequence[Transcript],
    settings: TransformerSettings,
) -> TransformerTagger:
    """The parent, with the labels and corrections of `train`. It keeps its trees on the words of `replay`."""
    styles = FIXED_STYLES if settings.restyle else (as_written,)
    lines = [parent.as_read(line) for style in styles for line in map(style, train) if line.words]
    targets = LevelTargets(lines, parent.description["tags"])
    inherited = inherited_weights(parent, targets, train, _HANDICAP)
    weights = {name: value.numpy() for name, value in inherited.items()}
    heads = Heads(targets.tag_sets, weights)

    replay = list(map(parent.as_read, replay))
    vectors = parent.vectors([*lines, *replay])
    trees = [*lines, *map(heads.tree, replay, vectors[len(lines) :])]
    wanted = Targets(*map(np.concatenate, zip(*map(targets.of, trees), strict=True)))
    inputs = heads.standardised(np.concatenate(vectors))
    is_new, is_given = _authority(lines, set(parent.description["labels"]), len(inputs))
    for level, (tag_set, old_tags) in enumerate(
        zip(targets.tag_sets, parent.description["tags"], strict=True)
    ):
        read, right = _at_level(level, inputs, wanted, len(tag_set.tags))
        logits = heads.logits(level, read)
        old = np.exp(logits - logits.max(axis=1, keepdims=True)) * np.isin(tag_set.tags, old_tags)
        old /= old.sum(axis=1, keepdims=True)
        disagrees = ~right[np.arange(len(right)), logits.argmax(axis=1)]
        labelled = right.any(axis=1)
        taught = labelled & (is_new | (is_given[level] & disagrees))
        kept = labelled & ~taught
        if taught.any():
            words = (
                Words(read[taught], logits[taught], right[taught]),
                Words(read[kept], logits[kept], old[kept]),
            )
            units = train_units(*words, inputs.shape[1], settings.training.seed)
        else:
            units = Units.silent(read.shape[1], len(tag_set.tags))
        for name, added, axis in zip(
            ("hidden.weight", "hidden.bias", "output.weight"), units, (0, 0, 1), strict=True
        ):
            weights[f"heads.{level}.{name}"] = np.concatenate([weights[f"heads.{level}.{name}"], added], axis)
    description = parent.description | {
        "languages": sorted({*languages_of(train), *parent.languages}),
        "labels": targets.labels,
        "tags": [tag_set.tags for tag_set in targets.tag_sets],
    }
    stored = {name: np.ascontiguousarray(value, np.float16) for name, value in weights.items()}
    return TransformerTagger(description, stored, parent.device)


def _at_level(level: int, vectors: np.ndarray, wanted: Targets, tags: int) -> tuple[np.ndarray, np.ndarray]:
    """What a head reads, and the tags that would be right. A word that the head never sees has none."""
    if not level:
        return vectors, wanted.roots
    context, numbers = (
        (wanted.inner_context, wanted.inner) if level == 1 else (wanted.leaf_context, wanted.leaves)
    )
    return np.hstack([vectors, context], dtype=np.float32), numbers[:, None] == np.arange(tags)


def _authority(lines: Sequence[Transcript], known: set[str], words: int) -> tuple[np.ndarray, np.ndarray]:
    """Which words lie in a tree with a new label, and on each level, which may correct the parent.

    Lines that use none of the parent's labels say nothing of them, and likewise for components.
    """
    is_new, is_given = np.zeros(words, bool), np.zeros((LEVELS, words), bool)
    start = 0
    for line in lines:
        for root in line.entities:
            span = slice(start + root.first, start + root.stop)
            is_new[span] = any(node.label not in known for node, _ in walk([root]))
        start += len(line.words)
    used = {node.label for line in lines for node, _ in line.nodes()} & known
    if not used:
        log.info(
            "your lines use none of the tagger's labels, so it keeps those on the words that you left bare"
        )
    is_given[0, :start] = bool(used)
    is_given[1:, :start] = bool(used & COMPONENTS) or (bool(used) and not known & COMPONENTS)
    return is_new, is_given
