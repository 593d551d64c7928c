"""brat's stand-off files: the text, with a result per line, and its labelled ranges."""

import json
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from speechner.annotation.offsets import to_offsets
from speechner.corpora.brat import TIMES_SUFFIX
from speechner.corpora.manifest import Utterance, to_record

CONFIGURATION = "annotation.conf"


def to_brat(lines: Sequence[Utterance], folder: Path | None) -> dict[str, list[str]]:
    """The content of each file, by its suffix."""
    entities, numbers, origin = [], count(1), 0
    for line in lines:
        text = line.text
        for label, start, end in to_offsets(line.transcript):
            entities.append(f"T{next(numbers)}\t{label} {origin + start} {origin + end}\t{text[start:end]}\n")
        origin += len(text) + 1
    records = (to_record(line, folder, detailed=True) for line in lines)
    return {
        ".ann": entities,
        ".txt": [line.text + "\n" for line in lines],
        TIMES_SUFFIX: [json.dumps(record, ensure_ascii=False) + "\n" for record in records],
    }


def brat_configuration(labels: Iterable[str]) -> str:
    """It lets any entity hold any other."""
    relations = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    return "\n".join(
        ["[entities]", *sorted(labels), "", "[relations]", relations, "", "[events]", "", "[attributes]", ""]
    )
