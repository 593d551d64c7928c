"""The Quaero inline view: `à <loc.adm.town> <name> Brest </name> </loc.adm.town>`."""

import re
from collections.abc import Iterator

from speechner.annotation.events import Close, Event, Open, from_events, to_events
from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import AnnotationError, Transcript, Word, check_depth

# An escape, or a tag with any attributes. `<unk>` is a recogniser's word, never a tag.
_MARKUP = re.compile(
    r"""\\(?P<escaped>[\\<])|<(?!(?i:unk)>)(?P<slash>/?)(?P<label>[^\W\d][\w.\-]*)(?:\s+[\w-]+="[^"<]*")*\s*>"""
)


def to_inline(transcript: Transcript) -> str:
    parts: list[str] = []
    after_word = False
    for event in to_events(transcript):
        if isinstance(event, Word):
            text = event.text.replace("\\", "\\\\").replace("<", "\\<")
            parts.append(text if event.glued and after_word else f" {text}")
        else:
            parts.append(f" <{event.label}>" if isinstance(event, Open) else f" </{event.label}>")
        after_word = isinstance(event, Word)
    return "".join(parts)[1:]


def from_inline(tagged: str) -> Transcript:
    """Read a reference: an unclosed, crossing or empty tag is an error."""
    return from_events(_checked(_scan(tagged)))


def _scan(tagged: str) -> Iterator[Event]:
    pending: list[str] = []
    position = 0
    for match in _MARKUP.finditer(tagged):
        pending.append(tagged[position : match.start()])
        position = match.end()
        if match["escaped"]:
            pending.append(match["escaped"])
            continue
        yield from tokenise("".join(pending))
        pending = []
        yield Close(match["label"]) if match["slash"] else Open(match["label"])
    yield from tokenise("".join(pending) + tagged[position:])


def _checked(events: Iterator[Event]) -> Iterator[Event]:
    stack: list[str] = []
    just_opened = False
    for event in events:
        if isinstance(event, Open):
            stack.append(event.label)
            check_depth(len(stack))
        elif isinstance(event, Close):
            if event.label not in stack:
                raise AnnotationError(f"</{event.label}> closes a tag that is not open")
            if event.label != stack[-1]:
                raise AnnotationError(f"</{event.label}> crosses <{stack[-1]}>, which is still open")
            if just_opened:
                raise AnnotationError(f"<{event.label}> is empty")
            stack.pop()
        just_opened = isinstance(event, Open)
        yield event
    if stack:
        raise AnnotationError(f"<{stack[-1]}> is never closed (write \\< for a literal <)")
