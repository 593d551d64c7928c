"""A `.trs` or STM file by itself, as manifest lines. Entities come from `.ne` files, which `shows` adds."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from speechner.annotation.tokens import is_punctuation, retokenise
from speechner.annotation.transcript import Transcript
from speechner.audio.folders import recording_beside
from speechner.corpora.broadcast.segments import Segment
from speechner.corpora.broadcast.stm import parse_stm
from speechner.corpora.broadcast.trs import read_trs
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance
from speechner.storage.extensions import AUDIO_SUFFIXES
from speechner.storage.xml import read_xml

log = logging.getLogger(__name__)


def read_trs_lines(path: Path) -> list[Utterance]:
    """A line per segment. Those that the ETAPE recipe excludes are left out, and counted."""
    segments, header, file = read_trs(path), read_xml(path).attrib, InputFile(path)
    audio = _recording(path.parent, header.get("audio_filename", "")) or recording_beside(file.unpacked_path)
    if excluded := [segment for segment in segments if segment.excluded]:
        log.warning(
            "%s: %d overlapping, foreign or untranscribed segments are left out, the first at %.2f s",
            path,
            len(excluded),
            excluded[0].start,
        )
    return [line.in_language(header.get("xml:lang")) for line in _lines(file.stem, segments, audio)]


def read_stm_lines(file: InputFile) -> list[Utterance]:
    return [
        line
        for show, segments in parse_stm(file.text, file.name).items()
        for line in _lines(show, segments, _recording(file.folder, show))
    ]


def _recording(folder: Path, name: str) -> Path | None:
    """Both formats name it with or without its extension, and Transcriber may give another machine's path."""
    path = folder / PureWindowsPath(name).name
    if name and path.suffix.lower() in AUDIO_SUFFIXES:
        return path if path.is_file() else recording_beside(path)
    return recording_beside(Path(f"{path}.wav")) if name else None


def _lines(show: str, segments: Sequence[Segment], audio: Path | None) -> Iterator[Utterance]:
    for segment in segments:
        if segment.excluded or all(is_punctuation(word.text) for word in segment.words):
            continue
        start, end, speaker = segment.start, segment.end, segment.speaker
        pieces = [replace(word, start=start, end=end, speaker=speaker) for word in segment.words]
        transcript = Transcript(tuple(retokenise(pieces)))
        yield Utterance(f"{show}-{start:09.3f}", transcript, audio, start, round(end - start, 4), speaker)
