"""What a recipe's stages are given: where to work, on what, and with which settings."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speechner.corpora.manifest import Utterance, read_manifest, write_manifest
from speechner.storage.digests import digest_of

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")
MANIFESTS = tuple(f"data/{split}.jsonl" for split in SPLITS)


@dataclass(frozen=True)
class Experiment:
    """`layers` are the recipe's own settings, then the user's. Without `corpus`, the recipe downloads it."""

    name: str
    workdir: Path
    corpus: Path | None
    layers: Sequence[Mapping[str, Any]]
    device: str = "auto"
    jobs: int = 1

    def read_split(self, split: str) -> list[Utterance]:
        return read_manifest(self.workdir / "data" / f"{split}.jsonl")

    def write_splits(self, *splits: Sequence[Utterance]) -> None:
        """Write train, dev and test, and report the labels that train cannot teach."""
        labels = [
            Counter(node.label for item in split for node, _ in item.transcript.nodes()) for split in splits
        ]
        for name, split, counts in zip(SPLITS, splits, labels, strict=True):
            write_manifest(self.workdir / "data" / f"{name}.jsonl", split, detailed=False)
            words = sum(len(item.words) for item in split)
            log.info("%s: %d lines, %d words, %d slots", name, len(split), words, counts.total())
            if unseen := [f"{label} ({count})" for label, count in counts.items() if label not in labels[0]]:
                log.warning("%s holds labels that train lacks: %s", name, ", ".join(unseen))

    def corpus_state(self) -> str | None:
        return self.corpus and folder_state(self.corpus)


def folder_state(folder: Path) -> str:
    """Changes when a file of the folder does, without reading any."""
    files = ((path, path.stat()) for path in sorted(folder.rglob("*")) if path.is_file())
    return digest_of([str(path), status.st_size, status.st_mtime_ns] for path, status in files)
