"""RTTM: a turn per line, as `SPEAKER recording channel start duration <NA> <NA> speaker <NA> <NA>`."""

import re
from pathlib import Path

from speechner.annotation.turns import Turn
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text

MAX_SPEAKERS = 1000

_NUMBER = r"-?(?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?0*\d)?"
_UNSET = r"(?:<NA>|N/?A|-)"
# Names with spaces break the format, but people type them, and the fields around them show where they end.
_TURN = re.compile(
    rf"SPEAKER (?P<recording>.+?) \S+ (?P<start>{_NUMBER}) (?P<duration>{_NUMBER}) "
    rf"(?!{_NUMBER} )\S+ \S+ (?P<speaker>.+)",
    re.IGNORECASE,
)
# The confidence and the look-ahead time. A whole number there is kept, as in `Speaker 2`.
_AFTER_SPEAKER = re.compile(rf"(?: (?:{_UNSET}|\d*[.,]\d+)){{1,2}}$", re.IGNORECASE)
# The other kinds of line that NIST defines.
_OTHER_KINDS = re.compile(
    r"(SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P) ",
    re.IGNORECASE,
)
_MAX_LINE_CHARACTERS = 2000


def read_rttm(path: Path | str) -> dict[str, list[Turn]]:
    """Read who speaks when.

    Args:
        path: An RTTM file. It may describe several recordings, with its lines in any order.

    Returns:
        The turns of each recording, in order of time, under the name that the file gives it.

    Raises:
        SpeechnerError: The file cannot be read, has a line that is not RTTM, or has no turn.
    """
    return parse_rttm(read_text(Path(path)), str(path))


def parse_rttm(text: str, source: str) -> dict[str, list[Turn]]:
    """As `read_rttm`, for a text. `source` names it in errors."""
    recordings: dict[str, set[Turn]] = {}
    for number, written in numbered_lines(text):
        # Joining files leaves their byte order marks at the start of lines.
        line = " ".join(written.lstrip("\ufeff").split())
        if not line or line.startswith((";", "#")) or _OTHER_KINDS.match(line):
            continue
        recording, turn = _turn(line, f"{source}, line {number}")
        if turn.end > turn.start:
            recordings.setdefault(recording, set()).add(turn)
    if not recordings:
        raise SpeechnerError(f"{source}: no turns; an RTTM file has a line that starts with SPEAKER for each")
    for recording, turns in recordings.items():
        if len({turn.speaker for turn in turns}) > MAX_SPEAKERS:
            raise SpeechnerError(
                f"{source}: {recording} has more than the limit of {MAX_SPEAKERS:,} speakers"
            )
    return {recording: sorted(turns) for recording, turns in recordings.items()}


def _turn(line: str, place: str) -> tuple[str, Turn]:
    match = _TURN.fullmatch(line) if len(line) <= _MAX_LINE_CHARACTERS else None
    if not match:
        raise SpeechnerError(
            f"{place}: not RTTM; expected SPEAKER, recording, channel, start, duration, <NA>, <NA>, speaker"
        )
    if "SPEAKER " in match["speaker"] and _TURN.search(match["speaker"]):
        raise SpeechnerError(f"{place}: two turns on one line, as when joined files lack a final line end")
    start, duration = (float(match[name].replace(",", ".")) for name in ("start", "duration"))
    if duration < 0:
        raise SpeechnerError(f"{place}: the duration {match['duration']} is negative")
    speaker = _AFTER_SPEAKER.sub("", match["speaker"])
    if speaker.upper() == "<NA>":
        raise SpeechnerError(f"{place}: the turn has no speaker in its eighth field")
    return match["recording"], Turn(max(0.0, start), round(start + duration, 6), speaker)
