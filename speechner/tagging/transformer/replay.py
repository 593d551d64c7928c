"""Everyday sentences on which a tagger that learns something new should keep its trees."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from speechner.annotation.offsets import to_offsets
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.storage.locations import bundled
from speechner.storage.text import read_text
from speechner.tagging.transformer.styles import draw_style

log = logging.getLogger(__name__)

_CHECKED_SHARE = 0.2
_LABELS_SHOWN = 5


class Replay(NamedTuple):
    """Sentences without trees. Those of `checked` are kept out of training, to measure what it changed."""

    learned: list[Transcript]
    checked: list[Transcript]


def draw_replay(count: int, seed: int) -> Replay:
    """`count` of the project's own French and English sentences, in various styles, and a fifth as many."""
    paths = sorted((bundled("recipes") / "french").rglob("sentences/*.jsonl"))
    lines = [line for path in paths for line in read_text(path).splitlines()]
    random = np.random.default_rng(seed)
    checked = round(count * _CHECKED_SHARE)
    records = (json.loads(lines[index]) for index in random.permutation(len(lines))[: checked + count])
    drawn = [draw_style(random)(from_text(record["text"], record["language"])) for record in records]
    return Replay([line for line in drawn[checked:] if line.words], drawn[:checked])


def report_changes(before: Sequence[Transcript], after: Sequence[Transcript]) -> None:
    """Say how many of the same sentences have another tree, and which entities they gained and lost."""
    changed = 0
    gained: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    for pair in zip(before, after, strict=True):
        old, new = (set(to_offsets(line)) for line in pair)
        changed += old != new
        gained.update(label for label, _, _ in sorted(new - old))
        lost.update(label for label, _, _ in sorted(old - new))
    details = (
        f"; {verb} " + ", ".join(f"{count} {label}" for label, count in labels.most_common(_LABELS_SHOWN))
        for verb, labels in (("gained", gained), ("lost", lost))
        if labels
    )
    log.info(
        "training changed the trees of %d of %d other sentences%s", changed, len(before), "".join(details)
    )
