"""The `words` and `entities` fields of a result line, which hold its times and confidences."""

import math
from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from speechner.annotation.mentions import Mention, mentions
from speechner.annotation.transcript import Entity, Transcript
from speechner.errors import SpeechnerError
from speechner.languages.table import language_tag


def result_fields(transcript: Transcript) -> dict[str, Any]:
    return {
        "words": [
            without_none(
                word=word.text,
                **_measures(word.start, word.end, word.confidence),
                guessed=word.guessed or None,
                speaker=word.speaker,
                word_class=word.word_class,
            )
            for word in transcript.words
        ],
        "entities": [_entity_record(mention) for mention in mentions(transcript)],
    }


def _entity_record(mention: Mention) -> dict[str, Any]:
    return without_none(
        label=mention.label,
        text=mention.text,
        span=list(mention.span),
        **_measures(mention.start, mention.end, mention.confidence),
        speaker=mention.speaker,
        value=mention.value,
        unit=mention.unit,
        children=[_entity_record(child) for child in mention.children],
    )


def _measures(start: float | None, end: float | None, confidence: float | None) -> dict[str, float | None]:
    return {"start": rounded(start, 3), "end": rounded(end, 3), "confidence": rounded(confidence, 3)}


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(float(value), digits)


def without_none(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def read_language(record: Mapping[str, Any]) -> str | None:
    """Lhotse and Whisper's hosted API name it in full."""
    return language_tag(str(record.get("language") or "").lower()) or None


def read_number(record: Mapping[str, Any], name: str) -> float | None:
    """A field that holds a time, a count or a confidence."""
    value = record.get(name)
    if value is None or value == "":
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number < math.inf:
        raise SpeechnerError(f'"{name}" must be a number of 0 or more, not {value!r}')
    return number


def _text(record: Mapping[str, Any], name: str) -> str | None:
    return None if record.get(name) is None else str(record[name])


def with_measures(transcript: Transcript, record: Mapping[str, Any]) -> Transcript:
    """Take times and confidences from a result's lists, whose words the user may have corrected since."""
    listed = record.get("words")
    if not listed:
        return transcript
    if not isinstance(listed, list) or not all(isinstance(item, dict) and "word" in item for item in listed):
        raise SpeechnerError('"words" must be a list of objects with a "word" field')
    tokens = [str(item["word"]).strip() for item in listed]
    words = list(transcript.words)
    edits: list[tuple[str, int, int, int, int]] = [("equal", 0, len(words), 0, len(words))]
    if tokens != transcript.tokens:
        edits = list(SequenceMatcher(None, transcript.tokens, tokens).get_opcodes())
    for _, first, stop, listed_first, listed_stop in edits:
        sources = listed[listed_first:listed_stop]
        for rank, index in enumerate(range(first, stop) if sources else ()):
            # Corrected words share out the times of those that they replace.
            opening = sources[rank * len(sources) // (stop - first)]
            closing = sources[((rank + 1) * len(sources) - 1) // (stop - first)]
            start, end = read_number(opening, "start"), read_number(closing, "end")
            confidence = read_number(opening, "confidence") if words[index].text == opening["word"] else None
            words[index] = replace(
                words[index],
                start=start,
                end=end,
                confidence=confidence,
                word_class=_text(opening, "word_class"),
                speaker=_text(opening, "speaker"),
                guessed=any(item.get("guessed") is True for item in (opening, closing)),
            )
    entities = _with_details(transcript.entities, record.get("entities"))
    return replace(transcript, words=tuple(words), entities=entities)


def _with_details(entities: tuple[Entity, ...], listed: Any) -> tuple[Entity, ...]:
    items = [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []
    by_slot = {str((item.get("label"), item.get("span"))): item for item in items}
    found = (by_slot.get(str((entity.label, list(entity.span))), {}) for entity in entities)
    return tuple(
        replace(
            entity,
            confidence=read_number(item, "confidence"),
            value=_text(item, "value"),
            unit=_text(item, "unit"),
            children=_with_details(entity.children, item.get("children")),
        )
        for entity, item in zip(entities, found, strict=True)
    )
