"""CTM: a timed word per line, as `recording channel start duration word [confidence [type speaker]]`."""

import logging
import re
from collections import Counter

from speechner.annotation.tokens import retokenise
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines

log = logging.getLogger(__name__)

_NUMBER = r"\d{1,9}(?:[.,]\d*)?(?:[eE]-\d+)?|[.,]\d+"
_LINE = re.compile(
    rf"(?P<recording>\S+)\s+(?P<channel>\S+)\s+(?P<start>-?(?:{_NUMBER}))\s+(?P<duration>-?(?:{_NUMBER}))"
    rf"\s+(?P<word>\S+)(?:\s+(?:(?P<confidence>{_NUMBER})|-\S+|NA)"
    r"(?:\s+(?P<kind>\S+)(?:\s+(?P<speaker>\S+))?)?)?"
)
_ALTERNATION = re.compile(r"<ALT(_BEGIN|_END)?>", re.IGNORECASE)
_SILENCES = frozenset({"@", "<eps>", "<sil>", "<s>", "</s>"})
_KINDS = frozenset({"lex", "frag", "fp", "un-lex", "for-lex", "non-lex", "misc"})
_NO_SPEAKER = frozenset({"NA", "<NA>", "null", "unknown"})


def _entries(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in numbered_lines(text) if not line.startswith(";;")]


def looks_like_ctm(text: str) -> bool:
    lines = [_LINE.fullmatch(line) for _, line in _entries(text[:4096])[:3]]
    return bool(lines) and all(line and "." in line["start"] + line["duration"] for line in lines)


def _speaker(match: re.Match[str]) -> str | None:
    """Other tools put other things after the confidence, so the seventh field must be one of NIST's."""
    is_known = (match["kind"] or "").lower() in _KINDS and match["speaker"] not in _NO_SPEAKER
    return match["speaker"] if is_known else None


def read_ctm(file: InputFile) -> list[Utterance]:
    return parse_ctm(file.text, file.name)


def parse_ctm(text: str, source: str) -> list[Utterance]:
    """An utterance per recording and channel. Of alternatives, the first is read."""
    streams: dict[tuple[str, str], list[Word]] = {}
    skipping = False
    negative = []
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
            first, last = max(start, 0.0), max(round(start + duration, 6), start, 0.0)
            if guessed := min(start, duration) < 0:
                negative.append(number)
            words.append(
                Word(
                    match["word"],
                    first,
                    last,
                    confidence if confidence <= 1 else None,
                    speaker=_speaker(match),
                    guessed=guessed,
                )
            )
    if negative:
        log.warning(
            "%s: %d words have a negative start or duration, which is read as 0; the first is on line %d",
            source,
            len(negative),
            negative[0],
        )
    channels = Counter(recording for recording, _ in streams)
    return [
        Utterance(
            recording if channels[recording] == 1 else f"{recording}-{channel}",
            Transcript(tuple(retokenise(sorted(words, key=lambda word: word.start or 0.0)))),
        )
        for (recording, channel), words in streams.items()
    ]
