"""A word per line: CoNLL's labels, or CTM's times."""

from collections.abc import Iterable, Iterator

from speechner.annotation.levels import to_levels
from speechner.annotation.tokens import is_punctuation
from speechner.corpora.manifest import Utterance
from speechner.export.recordings import as_field, recording_names, timed


def to_conll(results: Iterable[Utterance]) -> Iterator[str]:
    """The word, then the leaves, the inner nodes and the roots: most tools read the last column."""
    for line in results:
        rows = zip(line.transcript.tokens, *reversed(to_levels(line.transcript)), strict=True)
        yield "".join("\t".join(row) + "\n" for row in rows) + "\n" * bool(line.words)


def to_ctm(results: Iterable[Utterance]) -> Iterator[str]:
    """The words that are said, with no entity. A segment of a recording goes under that recording's name.

    A word's own speaker goes in the eighth field, as in NIST's Rich Transcription evaluations.
    """
    lines = list(results)
    for line, name in zip(lines, recording_names(lines), strict=True):
        words = timed(line).words
        # Scorers need the order of time, which speakers who overlap break.
        if any(word.speaker for word in words):
            words = tuple(sorted(words, key=lambda word: word.start or 0.0))
        for word in words:
            if not is_punctuation(word.text) and word.start is not None and word.end is not None:
                rest = "" if word.confidence is None else f" {word.confidence:.3f}"
                if word.speaker:
                    rest = f"{rest or ' NA'} lex {as_field(word.speaker)}"
                yield f"{name} 1 {word.start:.3f} {word.end - word.start:.3f} {word.text}{rest}\n"
