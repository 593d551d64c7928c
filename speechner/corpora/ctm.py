"""CTM: a timed word per line, as `recording channel start duration word [confidence]`."""

import re
from collections import Counter

from speechner.annotation.tokens import retokenise
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines

_NUMBER = r"\d{1,9}(?:[.,]\d*)?(?:[eE]-\d+)?|[.,]\d+"
_LINE = re.compile(
    rf"(?P<recording>\S+)\s+(?P<channel>\S+)\s+(?P<start>{_NUMBER})\s+(?P<duration>{_NUMBER})\s+(?P<word>\S+)"
    rf"(?:\s+(?:(?P<confidence>{_NUMBER})|-\S+|NA)(?:\s+\S+){{0,2}})?"
)
_ALTERNATION = re.compile(r"<ALT(_BEGIN|_END)?>", re.IGNORECASE)
_SILENCES = frozenset({"@", "<eps>", "<sil>", "<s>", "</s>"})


def _entries(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in numbered_lines(text) if not line.startswith(";;")]


def looks_like_ctm(text: str) -> bool:
    lines = [_LINE.fullmatch(line) for _, line in _entries(text[:4096])[:3]]
    return bool(lines) and all(line and "." in line["start"] + line["duration"] for line in lines)


def parse_ctm(text: str, source: str) -> list[Utterance]:
    """An utterance per recording and channel. Of alternatives, the first is read."""
    streams: dict[tuple[str, str], list[Word]] = {}
    skipping = False
    for number, line in _entries(text):
        if marker := _ALTERNATION.search(line):
            skipping = not marker[1]
            continue
        match = _LINE.fullmatch(line)
        if not match:
            raise SpeechnerError(
                f"{source}, line {number}: expected recording, channel, start, duration, word [confidence]"
            )
        start, duration, confidence = (
            float((match[name] or "inf").replace(",", ".")) for name in ("start", "duration", "confidence")
        )
        words = streams.setdefault((match["recording"], match["channel"]), [])
        if not skipping and match["word"].lower() not in _SILENCES:
            words.append(
                Word(
                    match["word"], start, round(start + duration, 6), confidence if confidence <= 1 else None
                )
            )
    channels = Counter(recording for recording, _ in streams)
    return [
        Utterance(
            recording if channels[recording] == 1 else f"{recording}-{channel}",
            Transcript(tuple(retokenise(sorted(words, key=lambda word: word.start or 0.0)))),
        )
        for (recording, channel), words in streams.items()
    ]
