"""From a show's files to manifest lines."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Transcript
from speechner.audio.reading import duration_of
from speechner.corpora.broadcast.layout import ShowFiles, stm_segments
from speechner.corpora.broadcast.lining_up import Piece, line_up
from speechner.corpora.broadcast.ne import read_ne
from speechner.corpora.broadcast.segments import Segment
from speechner.corpora.broadcast.stm import read_stm
from speechner.corpora.broadcast.trs import read_trs
from speechner.corpora.manifest import Utterance, with_unique_ids
from speechner.errors import SpeechnerError

_LANGUAGE = "fr"


@dataclass(frozen=True)
class Show:
    """`matched` of the `.ne` file's `words` were found in the transcript. `left_out` counts segments."""

    name: str
    lines: list[Utterance]
    has_trees: bool
    has_audio: bool
    matched: int = 0
    words: int = 0
    left_out: int = 0

    @property
    def is_whole(self) -> bool:
        return self.has_trees and self.has_audio


class ShowReader:
    """A show is refused when less than `min_matched_share` of its `.ne` text is in its transcript."""

    def __init__(self, encoding: str | None = None, min_matched_share: float = 0.8) -> None:
        self.encoding = encoding
        self.min_matched_share = min_matched_share
        self._read_stm = lru_cache(1)(lambda path: read_stm(path, encoding))

    def read(self, files: ShowFiles) -> Show:
        """Without audio or a timed transcript, the lines are text alone."""
        text = read_ne(files.ne, self.encoding) if files.ne else None
        segments = self._segments(files)
        if not (files.audio and segments):
            transcripts = [Transcript(segment.words) for segment in segments] if text is None else text
            lines = [_line(files, str(rank), item) for rank, item in enumerate(transcripts, 1)]
            return Show(files.name, lines, text is not None, has_audio=False)
        pieces, matched, words = [Piece(Transcript(segment.words), [segment]) for segment in segments], 0, 0
        if text is not None:
            pieces, matched, words = line_up(text, segments, _LANGUAGE)
            if not words or matched < self.min_matched_share * words:
                raise SpeechnerError(
                    f"{files.ne}: only {matched} of its {words} words are in {files.trs or files.stm}. "
                    "If they are the same show, lower min_matched_share; else name it in the setting `skip`"
                )
        length = duration_of(files.audio)
        pieces = [piece for piece in pieces if _is_usable(piece, files, length)]
        left_out = len(segments) - sum(len(piece.segments) for piece in pieces)
        lines = with_unique_ids([_timed_line(files, files.audio, piece, length) for piece in pieces])
        return Show(files.name, lines, text is not None, True, matched, words, left_out)

    def _segments(self, files: ShowFiles) -> list[Segment]:
        segments = read_trs(files.trs) if files.trs else []
        if not segments and files.stm:
            segments = stm_segments(self._read_stm(files.stm), files.name)
        return [
            segment for segment in segments if not all(is_punctuation(word.text) for word in segment.words)
        ]


def _extent(piece: Piece) -> tuple[float, float]:
    return piece.segments[0].start, max(segment.end for segment in piece.segments)


def _is_usable(piece: Piece, files: ShowFiles, length: float) -> bool:
    start, end = _extent(piece)
    middle = (start + end) / 2
    is_scored = not files.regions or any(first <= middle <= last for first, last in files.regions)
    return is_scored and start < end and middle < length and not any(item.excluded for item in piece.segments)


def _line(files: ShowFiles, suffix: str, transcript: Transcript) -> Utterance:
    return Utterance(f"{files.name}-{suffix}", replace(transcript, language=_LANGUAGE))


def _timed_line(files: ShowFiles, audio: Path, piece: Piece, length: float) -> Utterance:
    start, end = _extent(piece)
    return replace(
        _line(files, f"{start:09.3f}", piece.transcript),
        audio=audio,
        offset=start,
        duration=round(min(end, length) - start, 4),
        speaker=piece.segments[0].speaker,
    )
