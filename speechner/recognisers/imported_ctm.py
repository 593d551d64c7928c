"""Another recogniser's CTM, cut into the lines of a test set."""

import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.broadcast.layout import show_key
from speechner.corpora.ctm import parse_ctm
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError, UsageError
from speechner.recognisers.recognition import Recogniser, Recognition, Request
from speechner.recognisers.sources import ctm_files, short_name
from speechner.storage.text import read_text

log = logging.getLogger(__name__)

# A word this close to a segment belongs to it. One further off is in a region that is not scored.
_REACH_SECONDS = 0.25


class CtmRecogniser(Recogniser):
    """Gives each recording the words that a CTM file, or a folder of them, holds for it."""

    def __init__(self, source: str) -> None:
        if not Path(source).exists():
            raise UsageError(f"{source} does not exist")
        self.source = source

    def recognise(self, requests: Iterable[Request]) -> Iterator[Recognition | SpeechnerError]:
        lines = [
            Utterance(
                request.id,
                Transcript(language=request.language),
                Path(request.recording.name),
                request.recording.offset,
                request.recording.duration,
            )
            for request in requests
        ]
        for line in words_from_ctm(Path(self.source), lines) if lines else ():
            _, end = line.transcript.span_of_time() or (0.0, line.offset)
            duration = line.duration or max(0.0, end - line.offset)
            yield Recognition(line.transcript, duration, recogniser=short_name(self.source))


def words_from_ctm(source: Path, lines: Sequence[Utterance]) -> list[Utterance]:
    """From a CTM file or a folder of them. A recording is named after a line's id or its audio file."""
    files = ctm_files(source) if source.is_dir() else [source]
    recordings = {
        item.id: item.transcript for path in files for item in parse_ctm(read_text(path), str(path))
    }
    shows = {show_key(name): transcript for name, transcript in recordings.items()}
    heard: dict[str, Sequence[Word]] = {}
    by_show = defaultdict(list)
    for line in lines:
        show = show_key(line.audio.name) if line.audio else ""
        if line.id in recordings:
            heard[line.id] = recordings[line.id].shifted(line.offset).words
        else:
            by_show[show].append(line)
    for show in by_show.keys() & shows.keys():
        heard |= _shared_out(shows[show].words, by_show[show])
    if not heard:
        raise SpeechnerError(f"{source} names none of the recordings, such as {next(iter(by_show), '')}")
    if absent := sorted(by_show.keys() - shows.keys()):
        log.warning("%s lacks %s, whose words count as deleted", source, ", ".join(absent))
    return [
        replace(line, transcript=Transcript(tuple(heard.get(line.id, ())), language=line.language))
        for line in lines
    ]


def _shared_out(words: Sequence[Word], lines: Sequence[Utterance]) -> dict[str, list[Word]]:
    """A word goes to the segment nearest to its midpoint."""

    def end_of(line: Utterance) -> float:
        return line.offset + (line.duration or float("inf"))

    in_order = sorted(lines, key=end_of)
    shares: dict[str, list[Word]] = {line.id: [] for line in lines}
    for word in words:
        middle = ((word.start or 0) + (word.end or 0)) / 2
        after = bisect_left(in_order, middle, key=end_of)
        distance, name = min(
            (max(line.offset - middle, middle - end_of(line), 0), line.id)
            for line in in_order[max(0, after - 1) : after + 1]
        )
        if distance <= _REACH_SECONDS:
            shares[name].append(word)
    return shares
