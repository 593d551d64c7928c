"""The JSON that Whisper's tools write: `segments`, with or without `words`, or `words` alone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from speechner.annotation.tokens import retokenise
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import read_language, read_number
from speechner.errors import SpeechnerError


def is_whisper_json(content: Any) -> bool:
    """A manifest line may have `words` too, but then has an id."""
    return (
        isinstance(content, dict)
        and ("segments" in content or ("words" in content and "id" not in content))
        and "tagged" not in content
    )


def from_whisper_json(content: Mapping[str, Any], name: str, source: str) -> Utterance:
    try:
        segments = _objects(content, "segments")
        if content.get("words") and not any(segment.get("words") for segment in segments):
            pieces = list(_timed_words(_objects(content, "words")))
        else:
            pieces = [piece for segment in segments for piece in _pieces(segment)]
    except SpeechnerError as error:
        raise SpeechnerError(f"{source}: {error}") from error
    return Utterance(name, Transcript(tuple(retokenise(pieces)), language=read_language(content)))


def _objects(record: Mapping[str, Any], name: str) -> Sequence[Mapping[str, Any]]:
    items = record.get(name) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise SpeechnerError(f'"{name}" must be a list of objects')
    return items


def _pieces(segment: Mapping[str, Any]) -> Iterator[Word]:
    if segment.get("words"):
        yield from _timed_words(_objects(segment, "words"))
    elif "text" not in segment:
        raise SpeechnerError('a segment has no "text" or "words"')
    else:
        # Its words share the segment's time by their length.
        yield Word(str(segment["text"]).strip(), read_number(segment, "start"), read_number(segment, "end"))


def _timed_words(items: Sequence[Mapping[str, Any]]) -> Iterator[Word]:
    if not all("word" in item or "text" in item for item in items):
        raise SpeechnerError('an item of "words" has no "word" field')
    texts = [str(item.get("word", item.get("text"))) for item in items]
    # Whisper itself starts each word with a space, and leaves it out to go on with the last one.
    spaced = any(text.startswith(" ") for text in texts)
    for rank, (text, item) in enumerate(zip(texts, items, strict=True)):
        confidence = next(
            (read_number(item, key) for key in ("probability", "score", "confidence") if key in item), None
        )
        glued = bool(rank) and (not text.startswith(" ") if spaced else text.startswith(("'", "’", "-")))
        yield Word(text.strip(), read_number(item, "start"), read_number(item, "end"), confidence, glued)
