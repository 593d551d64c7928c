"""The Quaero inline view: `à <loc.adm.town> <name> Brest </name> </loc.adm.town>`."""

import re
from collections.abc import Callable, Iterable, Iterator

from speechner.annotation.events import Close, Event, Open, from_events, to_events
from speechner.annotation.tokens import from_text, tokenise
from speechner.annotation.transcript import AnnotationError, Transcript, Word, check_depth

_LABEL = r"[^\W\d][\w.\-]*"
# An escape, or a tag with any attributes. `<unk>` is a recogniser's word, never a tag.
_MARKUP = re.compile(
    rf"""\\(?P<escaped>[\\<])|<(?!(?i:unk)>)(?P<slash>/?)(?P<label>{_LABEL})(?:\s+[\w-]+="[^"<]*")*\s*>"""
)
_HTML_TAGS = "a|b|big|br|code|del|div|em|font|h[1-6]|i|ins|li|mark|ol|p|s|script|small|span|strong|su[bp]|ul?"
_FORMATTING = re.compile(rf"(?<!\\)<(?=/?(?:{_HTML_TAGS})[\s/>])", re.IGNORECASE)


def as_label(name: str) -> str:
    """A label from another tool, as one that a tag can hold: spaces become `_`."""
    label = "_".join(name.split())
    if not re.fullmatch(_LABEL, label) or label.lower() == "unk":
        raise AnnotationError(
            f"{name!r} cannot be a label: use a letter, then letters, digits, `.`, `-` or `_`, but not `unk`"
        )
    return label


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
    checker = TagChecker()
    transcript = from_events(map(checker.check, scan_inline(tagged)))
    checker.finish()
    return transcript


def from_text_or_inline(text: str) -> Transcript:
    """For another toolkit's transcripts, in which a lone `<noise>` and HTML's formatting are text."""
    tagged = _FORMATTING.sub(r"\\<", text)
    return from_inline(tagged) if re.search(r"(?<!\\)</", tagged) else from_text(text)


def scan_inline(tagged: str, read_words: Callable[[str], Iterable[Word]] = tokenise) -> Iterator[Event]:
    """The tags, unchecked, and the words that `read_words` finds between them."""
    pending: list[str] = []
    position = 0
    for match in _MARKUP.finditer(tagged):
        pending.append(tagged[position : match.start()])
        position = match.end()
        if match["escaped"]:
            pending.append(match["escaped"])
            continue
        yield from read_words("".join(pending))
        pending = []
        yield Close(match["label"]) if match["slash"] else Open(match["label"])
    yield from read_words("".join(pending) + tagged[position:])


class TagChecker:
    """Refuses the first event that makes a reference ill formed."""

    def __init__(self) -> None:
        self.open: list[str] = []
        self._just_opened = False

    def check(self, event: Event) -> Event:
        if isinstance(event, Open):
            self.open.append(event.label)
            check_depth(len(self.open))
        elif isinstance(event, Close):
            if event.label not in self.open:
                raise AnnotationError(f"</{event.label}> closes a tag that is not open")
            if event.label != self.open[-1]:
                raise AnnotationError(f"</{event.label}> crosses <{self.open[-1]}>, which is still open")
            if self._just_opened:
                raise AnnotationError(f"<{event.label}> is empty")
            self.open.pop()
        self._just_opened = isinstance(event, Open)
        return event

    def finish(self) -> None:
        if self.open:
            raise AnnotationError(f"<{self.open[-1]}> is never closed (write \\< for a literal <)")
