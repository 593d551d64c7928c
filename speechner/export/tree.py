"""The readable form: the text, then its entities as a tree, with times and confidences."""

import re
from collections.abc import Iterable, Iterator, Sequence

from speechner.annotation.mentions import Mention
from speechner.corpora.manifest import Utterance

# A terminal would obey these rather than show them.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_TEXT_COLUMN = 48


def clock(seconds: float) -> str:
    """`0:03.21`, or `1:02:03.21` from the first hour on."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02d}" if hours else str(minutes)) + f":{hundredths / 100:05.2f}"


def to_trees(results: Iterable[Utterance]) -> Iterator[str]:
    return (("\n" if rank else "") + format_tree(result) for rank, result in enumerate(results))


def format_tree(result: Utterance) -> str:
    notes = [
        *([clock(result.duration)] if result.duration is not None else []),
        *([result.language] if result.language else []),
        *(["partial"] if result.partial else []),
    ]
    rows = list(_rows(result.entities, ""))
    label_width = max((len(label) for label, _ in rows), default=0)
    text_width = min(_TEXT_COLUMN, max((len(mention.text) for _, mention in rows), default=0))
    lines = [result.id + (f" ({', '.join(notes)})" if notes else ""), result.text or "(no words)"]
    for label, mention in rows:
        cells = [label.ljust(label_width), mention.text.ljust(text_width)]
        if mention.start is not None and mention.end is not None:
            cells.append(f"{clock(mention.start)}-{clock(mention.end)}")
        if mention.confidence is not None:
            cells.append(f"{mention.confidence:4.0%}")
        lines.append("  ".join(cells).rstrip())
    if result.words and not rows:
        lines.append("(no entities)")
    return _CONTROLS.sub("\ufffd", "\n".join(lines)) + "\n"


def _rows(mentions: Sequence[Mention], indent: str) -> Iterator[tuple[str, Mention]]:
    for mention in mentions:
        last = mention is mentions[-1]
        yield f"{indent}{'└─' if last else '├─'} {mention.label}", mention
        yield from _rows(mention.children, indent + ("   " if last else "│  "))
