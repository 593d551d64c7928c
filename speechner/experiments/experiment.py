"""What a recipe's stages are given: where to work, on what, and with which settings."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from speechner.corpora.manifest import Utterance, read_manifest, stream_manifest, write_manifest
from speechner.errors import UsageError
from speechner.experiments.runner import Stage
from speechner.storage.digests import digest_of, file_state

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "test")
MANIFESTS = tuple(f"data/{split}.jsonl" for split in SPLITS)
# Training lines from other corpora, and those that lack audio or trees.
EXTRA_MANIFEST = "data/extra.jsonl"
STATISTICS = "data/statistics.json"
SHOW_FILES = (*MANIFESTS, EXTRA_MANIFEST, STATISTICS)
MAIN_CORPUS = "train"


def as_extra(lines: Iterable[Utterance], corpus: str, has_trees: bool) -> Iterator[Utterance]:
    return (replace(line, extra={"corpus": corpus, "has_trees": has_trees}) for line in lines)


def corpus_of(line: Utterance) -> str:
    return line.extra.get("corpus", MAIN_CORPUS)


@dataclass(frozen=True)
class Experiment:
    """`layers` are the recipe's own settings, then the user's. Without `corpus`, the recipe downloads it."""

    name: str
    workdir: Path
    corpus: Path | None
    layers: Sequence[Mapping[str, Any]]
    device: str = "auto"
    jobs: int = 1
    quick: bool = False
    dry_run: bool = False

    def read_split(self, split: str) -> list[Utterance]:
        return read_manifest(self.workdir / "data" / f"{split}.jsonl")

    def training_lines(self, *, audio: bool = False, trees: bool = False) -> Iterator[Utterance]:
        """The train split, then the extra lines that have what is asked for, read a line at a time."""
        yield from stream_manifest(self.workdir / MANIFESTS[0])
        if (extra := self.workdir / EXTRA_MANIFEST).exists():
            for line in stream_manifest(extra):
                if (line.audio or not audio) and (line.extra.get("has_trees", True) or not trees):
                    yield line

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

    def without_corpus(self, advice: str) -> Stage:
        """Stage 0 of a recipe that lacks its corpus. Only a dry run may go on, and `advice` says why."""

        def refuse(checkpoints: Path) -> None:
            raise UsageError(advice)

        if not self.dry_run:
            raise UsageError(advice)
        log.warning("this plan cannot run yet: %s", advice)
        return Stage(0, "prepare", refuse, MANIFESTS)

    def corpus_state(self) -> str | None:
        return folder_state(self.corpus, self.workdir) if self.corpus else None


def folder_state(path: Path, without: Path | None = None) -> str:
    """A digest of the sizes and dates of a file, or of a folder's files outside the folder `without`."""
    path, ignored = path.resolve(), without and without.resolve()
    files = (
        file for file in sorted([path, *path.rglob("*")]) if ignored not in file.parents and file.is_file()
    )
    return digest_of(map(file_state, files))
