"""brat's stand-off files: the text, with a result per line, and its labelled ranges."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from speechner.annotation.offsets import to_offsets
from speechner.corpora.brat import TIMES_SUFFIX
from speechner.corpora.manifest import Utterance, to_record
from speechner.export.labels import offered_labels

CONFIGURATION = "annotation.conf"


def to_annotations(lines: Sequence[Utterance]) -> Iterator[str]:
    """The `.ann` file, whose offsets are those of `to_text`."""
    numbers, origin = count(1), 0
    for line in lines:
        text = line.text
        for label, start, end in to_offsets(line.transcript):
            yield f"T{next(numbers)}\t{label} {origin + start} {origin + end}\t{text[start:end]}\n"
        origin += len(text) + 1


def to_text(lines: Sequence[Utterance]) -> list[str]:
    return [line.text + "\n" for line in lines]


def to_configuration(lines: Sequence[Utterance]) -> list[str]:
    return [brat_configuration(offered_labels(lines))]


def to_brat(lines: Sequence[Utterance], folder: Path | None) -> dict[str, list[str]]:
    """The content of each file, by its suffix."""
    records = (to_record(line, folder, detailed=True) for line in lines)
    return {
        ".ann": list(to_annotations(lines)),
        ".txt": to_text(lines),
        TIMES_SUFFIX: [json.dumps(record, ensure_ascii=False) + "\n" for record in records],
    }


def brat_configuration(labels: Iterable[str]) -> str:
    """It lets any entity hold any other."""
    relations = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    return "\n".join(
        ["[entities]", *sorted(labels), "", "[relations]", relations, "", "[events]", "", "[attributes]", ""]
    )
