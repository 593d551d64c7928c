"""The JSON that Whisper's programs write. They differ in their names for segments, words and times.

Whisper, faster-whisper, WhisperX,    `segments`, with `start`, `end`, and any `words` and `speaker`
whisper-timestamped
OpenAI's API                          `text`, with `segments`, `words` beside them, both or neither
whisper.cpp                           `transcription`, with `offsets` in milliseconds and any `tokens`
the transformers pipeline             `chunks`, with a `timestamp` pair, for a segment or for a word
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from speechner.annotation.transcript import Transcript, Word, join_words
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import read_language, read_number
from speechner.corpora.timed_text import segment_piece, with_gaps_filled, words_of
from speechner.corpora.toolkits.rows import parse_rows
from speechner.errors import SpeechnerError
from speechner.storage.text import json_records, parse_json

Record = Mapping[str, Any]

# `speakers` is what insanely-fast-whisper calls the chunks once they have speakers.
_SEGMENT_LISTS = ("segments", "transcription", "speakers", "chunks")
_WORD_LISTS = ("words", "word_segments")
_CONFIDENCES = ("probability", "score", "confidence", "p")
# whisper-timestamped's mark of a hesitation, and the control tokens of whisper.cpp and of Whisper.
_MARKERS = re.compile(r"\[\*\]|\[(?:_[A-Z]+_\w*|BLANK_AUDIO|SPEAKER_TURN)\]|<\|[\w.]+\|>")
# The last chunk of the transformers pipeline may have no end. It is within Whisper's window.
_WINDOW_SECONDS = 30.0


def is_whisper_json(content: Any) -> bool:
    """A manifest line may have `words` too, but then has an id, a tree or a recording."""
    if not isinstance(content, dict) or "tagged" in content or "audio_filepath" in content:
        return False
    if "segments" in content or _segment_list(content):
        return True
    return "id" not in content and bool(content.keys() & {*_WORD_LISTS, "usage", "logprobs"})


def is_whisper_segment(record: Record, in_array: bool) -> bool:
    """For a bare list of segments or of words. As JSON Lines, only Whisper's own fields tell them apart."""
    if record.keys() & {"tagged", "audio_filepath", "segments"} or not record.keys() & {"text", "word"}:
        return False
    if record.keys() & {"seek", "avg_logprob", "no_speech_prob"}:
        return True
    timed = {"start", "end"} <= record.keys() or isinstance(record.get("timestamp"), list)
    listed = in_array or bool(record.keys() & {"words", "word"})
    return timed and listed and not isinstance(record.get("id"), str)


def read_whisper_json(file: InputFile) -> list[Utterance]:
    """One line for the whole recording, named by the file."""
    content, whole = file.first_json
    if content is None:
        content = parse_json(file.text, file.name)
    elif not whole or isinstance(content, list) or is_whisper_segment(file.record, in_array=False):
        content = {"segments": [record for _, record in json_records(file.text, file.name)]}
    if not (is_whisper_json(content) or "text" in file.record):
        raise SpeechnerError(f'{file.name}: not Whisper\'s JSON, which has "segments" or "words"')
    return [from_whisper_json(content, file.stem, file.name)]


def read_whisper_table(file: InputFile) -> list[Utterance]:
    """The TSV of Whisper and the CSV of whisper.cpp, whose times are milliseconds."""
    segments = [
        row | {"offsets": {"from": row.get("start"), "to": row.get("end")}}
        for _, row in parse_rows(file.text, file.name, ("text",), quoted=False)
    ]
    return [from_whisper_json({"segments": segments}, file.stem, file.name)]


def from_whisper_json(content: Record, name: str, source: str) -> Utterance:
    try:
        words = words_of(_all_pieces(content))
    except SpeechnerError as error:
        raise SpeechnerError(f"{source}: {error}") from error
    found = content.get("result")
    language = read_language(content) or (read_language(found) if isinstance(found, dict) else None)
    return Utterance(name, Transcript(words, language=language))


def _all_pieces(content: Record) -> list[Word]:
    segments = _objects(content, _segment_list(content) or "segments")
    listed = next((name for name in _WORD_LISTS if content.get(name)), None)
    text = _text(content) or " ".join(map(_text, segments))
    if listed and not any(segment.get("words") for segment in segments):
        start, end = (_times(segments[0])[0], _times(segments[-1])[1]) if segments else (0.0, None)
        pieces = _with_punctuation(_timed_words(_objects(content, listed), None), text)
        return _filled(pieces, start, end or _time(content, "duration"))
    if not segments:
        return [segment_piece(text, None, None)]
    # The transformers pipeline may make a chunk of each word, and whisper.cpp a segment of each token.
    if all(len(_text(segment).split()) < 2 and not segment.get("words") for segment in segments):
        pieces = _timed_words(segments, None)
    else:
        pieces = [piece for segment in segments for piece in _pieces(segment)]
    end = _time(content, "duration")
    if end is None and pieces and pieces[-1].start is not None:
        end = pieces[-1].start + _WINDOW_SECONDS
    return _filled(pieces, 0.0, end)


def _filled(pieces: list[Word], start: float | None, end: float | None) -> list[Word]:
    timed = any(piece.start is not None or piece.end is not None for piece in pieces)
    return with_gaps_filled(pieces, start, end) if timed else pieces


def _segment_list(content: Record) -> str | None:
    """The name of its list of segments, if it has one."""
    for name in _SEGMENT_LISTS:
        items = content.get(name)
        first = items[0] if isinstance(items, list) and items else None
        if isinstance(first, dict) and first.keys() & {"text", "offsets", "timestamp"}:
            return name
    # This is what whisper.cpp writes for silence.
    return "transcription" if content.get("transcription") == [] else None


def _objects(record: Record, name: str) -> Sequence[Record]:
    items = record.get(name) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise SpeechnerError(f'"{name}" must be a list of objects')
    return items


def _pieces(segment: Record) -> list[Word]:
    start, end = _times(segment)
    speaker = _speaker(segment)
    if segment.get("words"):
        return with_gaps_filled(_timed_words(_objects(segment, "words"), speaker), start, end)
    if "text" not in segment and "word" not in segment:
        raise SpeechnerError('a segment has no "text" or "words"')
    whole = replace(segment_piece(_text(segment), start, end, speaker), confidence=_confidence(segment))
    return (_token_pieces(segment, whole) or [whole]) if whole.text else []


def _token_pieces(segment: Record, whole: Word) -> list[Word]:
    """The tokens of whisper.cpp, unless they cut a character in two or their times leave the segment."""
    if "offsets" not in segment or whole.start is None or whole.end is None:
        return []
    pieces = _timed_words(_objects(segment, "tokens"), whole.speaker)
    times = [time for piece in pieces for time in (piece.start, piece.end) if time is not None]
    usable = len(times) == 2 * len(pieces) and len(set(times)) > 1 and join_words(pieces) == whole.text
    bounds = [whole.start, *times, whole.end]
    return pieces if usable and bounds == sorted(bounds) else []


def _timed_words(items: Sequence[Record], speaker: str | None) -> list[Word]:
    if not all("word" in item or "text" in item for item in items):
        raise SpeechnerError('a word or a segment has no "word" or "text" field')
    spaced = any(_text(item).startswith(" ") for item in items)
    pieces: list[Word] = []
    after_space = True
    for item in items:
        text = _text(item)
        if text.strip():
            glued = not after_space and _continues(text, spaced)
            own = _speaker(item) or speaker
            pieces.append(Word(text.strip(), *_times(item), _confidence(item), glued, speaker=own))
        after_space = text[-1].isspace() if text else after_space
    return pieces


def _continues(text: str, spaced: bool) -> bool:
    """Whisper starts each word with a space, and leaves it out to go on with the last. Others strip it."""
    return not text.startswith(" ") if spaced else text.startswith(("'", "’", "-"))


def _with_punctuation(pieces: list[Word], text: str) -> list[Word]:
    """OpenAI's API lists words without their apostrophes and punctuation, which only `text` has."""
    text, position = text.strip(), 0
    starts: list[int] = []
    for piece in pieces:
        start = text.find(piece.text, position)
        if start < 0 or re.search(r"\w", text[position:start]):
            return pieces
        starts.append(start if starts else 0)
        position = start + len(piece.text)
    if re.search(r"\w", text[position:]):
        return pieces
    return [
        replace(piece, text=text[start:stop].strip(), glued=bool(start) and not text[start - 1].isspace())
        for piece, start, stop in zip(pieces, starts, [*starts[1:], len(text)], strict=False)
    ]


def _text(record: Record) -> str:
    text = record.get("word", record.get("text"))
    return "" if text is None else _MARKERS.sub("", str(text))


def _speaker(record: Record) -> str | None:
    """whisper.cpp writes `?` when it cannot tell."""
    speaker = record.get("speaker")
    return None if speaker in (None, "", "?") else str(speaker)


def _confidence(record: Record) -> float | None:
    value = next((record[name] for name in _CONFIDENCES if name in record), None)
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else None


def _times(record: Record) -> tuple[float | None, float | None]:
    if isinstance(offsets := record.get("offsets"), dict):
        start, end = (time and time / 1000 for time in (_time(offsets, "from"), _time(offsets, "to")))
    else:
        if isinstance(pair := record.get("timestamp"), list):
            record = dict(zip(("start", "end"), pair, strict=False))
        start, end = _time(record, "start"), _time(record, "end")
    # An end before its start is no end: the next word will give one.
    return start, None if start is not None and end is not None and end < start else end


def _time(record: Record, name: str) -> float | None:
    """WhisperX writes NaN for a word that it could not align, and aligners may start just below zero."""
    value = record.get(name)
    if isinstance(value, float) and (math.isnan(value) or -1 < value < 0):
        return None if math.isnan(value) else 0.0
    return read_number(record, name)
