"""RTTM: who speaks when, as diarisation tools and their scorers read it."""

import logging
from collections.abc import Iterable, Iterator

from speechner.annotation.turns import Turn, turns_of
from speechner.corpora.manifest import Utterance
from speechner.corpora.speakers import speakers_of
from speechner.errors import SpeechnerError
from speechner.export.recordings import as_field, attributed, recording_names, timed

log = logging.getLogger(__name__)


def to_rttm(results: Iterable[Utterance]) -> Iterator[str]:
    """Raises `SpeechnerError` if there are words but no speakers, or speakers but no times."""
    lines = list(results)
    unknown = [line.id for line in lines if line.words and not speakers_of([line])]
    if unknown and not speakers_of(lines):
        raise SpeechnerError("these results have no speakers, which RTTM needs: decode with --speakers auto")
    if unknown:
        log.warning("%d lines have no speaker, and are left out of the RTTM: %s", len(unknown), unknown[0])
    recordings: dict[str, list[Turn]] = {}
    for line, name in zip(lines, recording_names(lines), strict=True):
        recordings.setdefault(name, []).extend(_turns(line))
    for name, turns in recordings.items():
        for start, end, speaker in sorted(turns):
            if (duration := round(end, 3) - round(start, 3)) > 0:
                yield f"SPEAKER {name} 1 {start:.3f} {duration:.3f} <NA> <NA> {as_field(speaker)} <NA> <NA>\n"


def _turns(line: Utterance) -> list[Turn]:
    if line.speaker and line.duration and line.transcript.span_of_time() is None:
        return [Turn(line.offset, line.offset + line.duration, line.speaker)]
    return turns_of(timed(attributed(line))) if speakers_of([line]) else []
