"""The `words` and `entities` fields of a result line, which hold its times and confidences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from speechner.annotation.mentions import Mention, mentions
from speechner.annotation.tokens import is_punctuation
from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.errors import SpeechnerError
from speechner.languages.speaker_names import Evidence, suggested_names
from speechner.languages.table import language_tag

# Over thirty years, in seconds.
_MAX_NUMBER = 10**9


def result_fields(transcript: Transcript) -> dict[str, Any]:
    return {
        "words": [
            without_none(
                word=word.text,
                **_measures(word.start, word.end, word.confidence),
                guessed=word.guessed or None,
                within=word.within and [rounded(time, 3) for time in word.within],
                speaker=word.speaker,
                word_class=word.word_class,
            )
            for word in transcript.words
        ],
        "entities": [_entity_record(mention) for mention in mentions(transcript)],
    }


def name_fields(transcript: Transcript) -> dict[str, Any]:
    """The names suggested for its speakers. They are never read back, since they follow from the words."""
    records = [
        {"speaker": item.speaker, "name": item.name, "evidence": list(map(_evidence_record, item.evidence))}
        for item in suggested_names(transcript)
    ]
    return without_none(suggested_names=records or None)


def _evidence_record(evidence: Evidence) -> dict[str, Any]:
    times = _measures(evidence.start, evidence.end, None)
    return without_none(kind=evidence.kind, text=evidence.text, span=list(evidence.span), **times)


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
    if number > _MAX_NUMBER:
        raise SpeechnerError(f'"{name}" is {value!r}, which is above the limit of {_MAX_NUMBER:,}')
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
        if first < stop and listed_first < listed_stop:
            words[first:stop] = _measured(words[first:stop], listed[listed_first:listed_stop])
    # Where each word that the user left alone stands in the lists.
    unchanged = {
        first + rank: listed_first + rank
        for kind, first, stop, listed_first, _ in edits
        if kind == "equal"
        for rank in range(stop - first)
    }
    entities = _with_details(transcript, transcript.entities, record.get("entities"), unchanged)
    return replace(transcript, words=tuple(words), entities=entities)


def _measured(words: Sequence[Word], sources: Sequence[Mapping[str, Any]]) -> Iterator[Word]:
    """Corrected words share out the times of the listed words that they replace."""
    written, heard = [word.text for word in words], [str(item["word"]).strip() for item in sources]
    # Where several words were rewritten at once, nothing says which was said when.
    respelled = list(map(str.casefold, written)) != list(map(str.casefold, heard))
    reworded = respelled and sum(not is_punctuation(token) for token in written) > 1
    shared = _reach(sources) if reworded else None
    for rank, word in enumerate(words):
        own = sources[rank * len(sources) // len(words) : ((rank + 1) * len(sources) - 1) // len(words) + 1]
        yield replace(
            word,
            start=read_number(own[0], "start"),
            end=read_number(own[-1], "end"),
            confidence=read_number(own[0], "confidence") if word.text == own[0]["word"] else None,
            word_class=_text(own[0], "word_class"),
            speaker=_text(own[0], "speaker"),
            guessed=shared is not None or any(item.get("guessed") is True for item in own),
            within=shared or (_reach(own) if any(map(_within, own)) else None),
        )


def _within(item: Mapping[str, Any]) -> list[float | None]:
    pair = item.get("within")
    if pair is not None and not (isinstance(pair, list) and len(pair) == 2):
        raise SpeechnerError(f'"within" must be a start and an end, such as [1.5, 4.0], not {pair!r}')
    return [read_number({"within": time}, "within") for time in pair or ()]


def _reach(items: Sequence[Mapping[str, Any]]) -> tuple[float, float] | None:
    """The stretch that holds all the times of these listed words."""
    own = (
        time
        for item in items
        for time in (read_number(item, "start"), read_number(item, "end"), *_within(item))
    )
    times = [time for time in own if time is not None]
    return (min(times), max(times)) if times else None


def _with_details(
    transcript: Transcript, entities: tuple[Entity, ...], listed: Any, unchanged: Mapping[int, int]
) -> tuple[Entity, ...]:
    """An entity keeps its value only if its words are those that the value was read from."""
    items = [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []
    by_slot = {str((item.get("label"), item.get("span"))): item for item in items}

    def detailed(entity: Entity) -> Entity:
        start = unchanged.get(entity.first, entity.first)
        intact = all(unchanged.get(at) == start + rank for rank, at in enumerate(range(*entity.span)))
        span = [start, start + entity.stop - entity.first] if intact else list(entity.span)
        item = by_slot.get(str((entity.label, span)), {})
        if intact and "value" in item and "text" in item:
            intact = "".join(str(item["text"]).split()) == "".join(transcript.text_of(entity).split())
        return replace(
            entity,
            confidence=read_number(item, "confidence"),
            value=_text(item, "value") if intact else None,
            unit=_text(item, "unit") if intact else None,
            children=_with_details(transcript, entity.children, item.get("children"), unchanged),
        )

    return tuple(map(detailed, entities))
