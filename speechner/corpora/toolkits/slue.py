"""SLUE-VoxPopuli, with the benchmark's seven combined labels."""

import json
import logging
from dataclasses import replace
from pathlib import Path

from speechner.annotation.inline import as_label
from speechner.annotation.offsets import Range, from_offsets
from speechner.corpora.manifest import Utterance
from speechner.corpora.toolkits.rows import read_rows
from speechner.errors import SpeechnerError
from speechner.storage.text import parse_json

log = logging.getLogger(__name__)

_COMBINED = {
    **dict.fromkeys(("GPE", "LOC"), "PLACE"),
    **dict.fromkeys(("CARDINAL", "ORDINAL", "QUANTITY", "MONEY", "PERCENT"), "QUANT"),
    **dict.fromkeys(("DATE", "TIME"), "WHEN"),
}
_DROPPED = ("FAC", "EVENT", "WORK_OF_ART", "PRODUCT", "LANGUAGE")


def read_slue(path: Path, audio_folder: Path | None = None) -> list[Utterance]:
    split = path.stem.removeprefix("slue-voxpopuli_").removesuffix("_blind")
    lines = []
    for place, row in read_rows(path, ("normalized_text",), quoted=False):
        if not row.get("id"):
            raise SpeechnerError(f"{place}: the row has no id")
        text = row["normalized_text"]
        transcript, left_out = from_offsets(text, _ranges(row.get("normalized_ner", ""), len(text), place))
        for label, start, end in left_out:
            log.warning(
                "%s: %s %r is blank or crosses another entity, and is left out", place, label, text[start:end]
            )
        audio = (audio_folder or path.parent / split) / f"{row['id']}.ogg"
        lines.append(
            Utterance(
                row["id"], replace(transcript, language="en"), audio, speaker=row.get("speaker_id") or None
            )
        )
    return lines


def _ranges(cell: str, length: int, place: str) -> list[Range]:
    """The cell is a Python literal, which differs from JSON only in its quotes."""
    entities = [] if cell in ("", "None") else parse_json(cell.strip('"').replace("'", '"'), place)
    try:
        ranges = [(as_label(label), int(start), int(start) + int(size)) for label, start, size in entities]
    except (TypeError, ValueError, AttributeError, OverflowError, SpeechnerError) as error:
        raise SpeechnerError(
            f"{place}: expected entities such as [['GPE', 6, 5]], not {json.dumps(cell)}"
        ) from error
    if any(not 0 <= start <= end <= length for _, start, end in ranges):
        raise SpeechnerError(f"{place}: an entity lies outside the text")
    return [
        (_COMBINED.get(label, label), start, end) for label, start, end in ranges if label not in _DROPPED
    ]
