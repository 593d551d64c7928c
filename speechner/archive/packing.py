"""Results as the archive stores them: compressed JSON, with a list for each field of the words.

Unlike a manifest line, this is read back without tokenising, so it is quick and keeps corrected words whole.
Times and confidences are kept in thousandths, as precisely as a result prints them.
"""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.corpora.manifest import Utterance, from_record, to_record
from speechner.errors import SpeechnerError

Columns = Mapping[str, Sequence[Any]]

_WORD_DEFAULTS: dict[str, Any] = {field.name: field.default for field in fields(Word)}
_IN_THOUSANDTHS = ("start", "end", "confidence")
_FASTEST = 1


def pack(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), _FASTEST)


def unpack(data: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(data))
    except (zlib.error, ValueError) as error:
        raise SpeechnerError("the archive is damaged; restore a copy of it") from error


def columns_of(words: Sequence[Word]) -> Columns:
    """A field that no word sets is left out."""
    columns = {}
    for name, default in _WORD_DEFAULTS.items():
        values = list(map(attrgetter(name), words))
        if values.count(default) < len(values):
            scaled = name in _IN_THOUSANDTHS
            columns[name] = [value and round(value * 1000) for value in values] if scaled else values
    return columns


def words_of(columns: Columns, first: int = 0, stop: int | None = None) -> list[Word]:
    count = len(columns.get("text", ())[first:stop])
    values = []
    for name, default in _WORD_DEFAULTS.items():
        column = columns[name][first:stop] if name in columns else [default] * count
        if name in _IN_THOUSANDTHS:
            column = [None if value is None else value / 1000 for value in column]
        elif name == "within":
            column = [pair and tuple(pair) for pair in column]
        values.append(column)
    return list(map(Word, *values))


def pack_lines(lines: Sequence[Utterance]) -> bytes:
    """Without their audio path, which the archive keeps once."""
    return pack(
        [
            {
                "line": to_record(
                    replace(line, audio=None, transcript=replace(line.transcript, words=(), entities=()))
                ),
                "words": columns_of(line.words),
                "entities": list(map(_entity_fields, line.transcript.entities)),
            }
            for line in lines
        ]
    )


def unpack_lines(data: bytes, audio: Path | None) -> list[Utterance]:
    lines = []
    for item in unpack(data):
        line = from_record(item["line"], Path(), "the archive", need_text=True)
        words, entities = tuple(words_of(item["words"])), tuple(map(_entity, item["entities"]))
        transcript: Transcript = replace(line.transcript, words=words, entities=entities)
        lines.append(replace(line, audio=audio, transcript=transcript))
    return lines


def _entity_fields(node: Entity) -> list[Any]:
    confidence = node.confidence and round(float(node.confidence), 3)
    children = list(map(_entity_fields, node.children))
    return [node.label, node.first, node.stop, children, confidence, node.value, node.unit]


def _entity(values: Sequence[Any]) -> Entity:
    label, first, stop, children, *details = values
    return Entity(label, first, stop, tuple(map(_entity, children)), *details)
