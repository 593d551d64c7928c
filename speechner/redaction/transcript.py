"""The masked transcript: the text, with a placeholder for each target."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from speechner.annotation.transcript import Transcript, Word, join_words
from speechner.redaction.selection import Target

Placeholder = Callable[[Target], str]


def label_placeholder(target: Target) -> str:
    return f"[{target.label}]"


def masked_text(
    transcripts: Sequence[Transcript], targets: Iterable[Target], placeholder: Placeholder = label_placeholder
) -> str:
    """A line of text for each transcript. `targets` are in order and apart."""
    by_line: dict[int, list[Target]] = defaultdict(list)
    for target in targets:
        by_line[target.line].append(target)
    texts = []
    for line, transcript in enumerate(transcripts):
        words, position = transcript.words, 0
        shown: list[Word] = []
        for target in by_line[line]:
            shown += (
                *words[position : target.first],
                Word(placeholder(target), glued=words[target.first].glued),
            )
            position = target.stop
        texts.append(join_words([*shown, *words[position:]]) + "\n")
    return "".join(texts)
