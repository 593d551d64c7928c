"""A word per line: CoNLL's labels, or CTM's times."""

from collections.abc import Iterable, Iterator

from speechner.annotation.levels import to_levels
from speechner.annotation.tokens import is_punctuation
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import timed


def to_conll(results: Iterable[Utterance]) -> Iterator[str]:
    """The word, then the leaves, the inner nodes and the roots: most tools read the last column."""
    for line in results:
        rows = zip(line.transcript.tokens, *reversed(to_levels(line.transcript)), strict=True)
        yield "".join("\t".join(row) + "\n" for row in rows) + "\n" * bool(line.words)


def to_ctm(results: Iterable[Utterance]) -> Iterator[str]:
    """The words that are said, with no entity. A segment of a recording goes under that recording's name."""
    for line in results:
        name = line.audio.stem if line.audio and not line.id.endswith(line.audio.name) else line.id
        for word in timed(line).words:
            if not is_punctuation(word.text) and word.start is not None and word.end is not None:
                confidence = "" if word.confidence is None else f" {word.confidence:.3f}"
                times = f"{word.start:.3f} {word.end - word.start:.3f}"
                yield f"{'_'.join(name.split())} 1 {times} {word.text}{confidence}\n"
