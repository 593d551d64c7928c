"""The readable form: the text of each turn, then its entities as a tree, with times and confidences."""

import re
from collections.abc import Iterable, Iterator, Sequence

from speechner.annotation.mentions import Mention, mentions
from speechner.annotation.paragraphs import split_turns
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
from speechner.corpora.speakers import with_line_speaker
from speechner.export.wording import printable, suggestions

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
    transcript = with_line_speaker(result)
    turns = [(speaker, turn, list(_rows(mentions(turn), ""))) for speaker, turn in split_turns(transcript)]
    rows = [row for *_, own in turns for row in own]
    label_width = max((len(label) for label, _ in rows), default=0)
    text_width = min(_TEXT_COLUMN, max((len(mention.text) for _, mention in rows), default=0))
    lines = [result.id + (f" ({', '.join(notes)})" if notes else "")]
    lines += (f"Suggestion: {sentence}" for sentence in suggestions(transcript, "en"))
    for speaker, turn, own in turns:
        lines.append(_heading(speaker, turn) + (turn.text or "(no words)"))
        for label, mention in own:
            cells = [label.ljust(label_width), mention.text.ljust(text_width), *_details(mention)]
            lines.append("  ".join(cells).rstrip())
    if result.words and not rows:
        lines.append("(no entities)")
    return _CONTROLS.sub("\ufffd", "\n".join(lines)) + "\n"


def _heading(speaker: str | None, turn: Transcript) -> str:
    if not speaker:
        return ""
    times = turn.span_of_time()
    return (f"[{clock(times[0])}] " if times else "") + f"{printable(speaker)}: "


def _details(mention: Mention) -> Iterator[str]:
    if mention.start is not None and mention.end is not None:
        yield f"{clock(mention.start)}-{clock(mention.end)}"
    if mention.confidence is not None:
        yield f"{mention.confidence:4.0%}"
    if mention.value is not None:
        yield printable(f"= {mention.value} {mention.unit or ''}")


def _rows(mentions: Sequence[Mention], indent: str) -> Iterator[tuple[str, Mention]]:
    for mention in mentions:
        last = mention is mentions[-1]
        yield f"{indent}{'└─' if last else '├─'} {mention.label}", mention
        yield from _rows(mention.children, indent + ("   " if last else "│  "))
