"""Transcriber's `.trs`. No DTD is loaded and no entity expanded."""

from pathlib import Path

from speechner.corpora.broadcast.conventions import spoken_words
from speechner.corpora.broadcast.segments import Segment, read_interval, read_seconds
from speechner.errors import SpeechnerError
from speechner.storage.xml import scan_xml

_EXCLUDING_EVENTS = ("nontrans", "conv")


def read_trs(path: Path) -> list[Segment]:
    """A segment per `Sync`.

    As in Transcriber's own export, `nontrans` sections, turns of several speakers, and segments marked
    `nontrans`, `conv` or foreign are excluded. Entity events hold ESTER's labels, and are not read.
    """
    builder = _Builder()
    scan_xml(path, builder.start, builder.end, builder.text.append)
    return builder.segments


class _Builder:
    def __init__(self) -> None:
        self.segments: list[Segment] = []
        self.text: list[str] = []
        self._root: str | None = None
        self._names: dict[str, str] = {}
        self._speakers: list[str] = []
        self._turn: tuple[float, float] | None = None
        self._start = 0.0
        self._untranscribed = self._foreign = self._marked = False

    def start(self, element: str, attributes: dict[str, str]) -> None:
        self._root = self._root or element
        if self._root != "Trans":
            raise SpeechnerError(f"not a Transcriber file: it starts with <{element}>, not <Trans>")
        self.text.append(" ")
        if element == "Speaker":
            self._names[attributes.get("id", "")] = attributes.get("name", "")
        elif element == "Section":
            self._untranscribed = attributes.get("type") == "nontrans"
        elif element == "Turn":
            self._turn = read_interval(attributes.get("startTime"), attributes.get("endTime"))
            self._speakers = attributes.get("speaker", "").split()
            self._start, self._foreign, self._marked = self._turn[0], False, False
            self.text.clear()
        elif element == "Sync" and self._turn:
            time = read_seconds(attributes.get("time"), "the time of a Sync")
            self._close(min(max(time, self._start), self._turn[1]))
        elif element == "Event":
            self._event(attributes)

    def end(self, element: str) -> None:
        if element == "Turn" and self._turn:
            self._close(self._turn[1])
            self._turn = None

    def _event(self, attributes: dict[str, str]) -> None:
        extent = attributes.get("extent", "instantaneous")
        # `previous` and `next` mark a single foreign word, which is kept.
        if attributes.get("type") == "language" and extent not in ("previous", "next"):
            self._foreign, self._marked = extent == "begin", True
        elif attributes.get("desc") in _EXCLUDING_EVENTS:
            self._marked = True

    def _close(self, end: float) -> None:
        if words := tuple(spoken_words("".join(self.text))):
            speaker = "+".join(self._names.get(name) or name for name in self._speakers) or None
            excluded = self._untranscribed or self._marked or len(self._speakers) > 1
            self.segments.append(Segment(self._start, end, words, speaker, excluded))
        self._start, self._marked = end, self._foreign
        self.text.clear()
