"""A word per line: CoNLL's labels, or CTM's times."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from speechner.annotation.levels import to_levels
from speechner.annotation.tokens import is_punctuation
from speechner.corpora.manifest import Utterance, file_ids
from speechner.export.recordings import timed


def to_conll(results: Iterable[Utterance]) -> Iterator[str]:
    """The word, then the leaves, the inner nodes and the roots: most tools read the last column."""
    for line in results:
        rows = zip(line.transcript.tokens, *reversed(to_levels(line.transcript)), strict=True)
        yield "".join("\t".join(row) + "\n" for row in rows) + "\n" * bool(line.words)


def to_ctm(results: Iterable[Utterance]) -> Iterator[str]:
    """The words that are said, with no entity. A segment of a recording goes under that recording's name."""
    lines = list(results)
    for line, name in zip(lines, _recording_names(lines), strict=True):
        for word in timed(line).words:
            if not is_punctuation(word.text) and word.start is not None and word.end is not None:
                confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
                times = f"{word.start:.3f} {word.end - word.start:.3f}"
                yield f"{name} 1 {times} {word.text}{confidence}\n"


def _recording_names(lines: Sequence[Utterance]) -> list[str]:
    """For each line, a name with no space that no other recording has."""
    sources = [Path(os.path.normpath(line.audio.absolute())) if line.audio else line.id for line in lines]
    by_path = file_ids((source for source in sources if isinstance(source, Path)), Path())
    names: dict[Path | str, str] = {}
    taken: set[str] = set()
    for line, source in zip(lines, sources, strict=True):
        if source not in names:
            by_id = isinstance(source, str) or line.id.endswith(source.name)
            wanted = "_".join((line.id if by_id else by_path[Path(source)]).split())
            candidates = chain([wanted], (f"{wanted}#{rank}" for rank in count(2)))
            names[source] = next(name for name in candidates if name not in taken)
            taken.add(names[source])
    return [names[source] for source in sources]
