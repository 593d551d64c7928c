"""Label Studio's JSON and JSON-MIN exports of tasks that label a text."""

import re
from collections.abc import Iterator
from operator import index
from pathlib import Path
from typing import Any

from speechner.annotation.inline import as_label
from speechner.annotation.offsets import Range, from_offsets
from speechner.corpora.corrected.standoff import corrected, parents_first
from speechner.corpora.manifest import Utterance, from_record
from speechner.errors import SpeechnerError
from speechner.storage.text import read_json

# The field of a task's data that holds our result, and the start of the ids of our regions.
ORIGIN = "speechner"


def read_label_studio(path: Path) -> list[Utterance]:
    """Each task's latest annotation, or else its prediction."""
    content, lines = read_json(path), []
    for rank, task in enumerate(content if isinstance(content, list) else [content], 1):
        try:
            lines.append(_line(task, str(rank), path))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise SpeechnerError(
                f'{path}, task {rank}: expected a "text", and regions with offsets in it'
            ) from error
        except SpeechnerError as error:
            raise SpeechnerError(f"{path}, task {rank}: {error}") from error
    return lines


def _line(task: Any, name: str, path: Path) -> Utterance:
    data = task.get("data", task)
    text = data["text"]
    transcript, left_out = from_offsets(text, parents_first(_regions(task, text)))
    for label, start, end in left_out:
        raise SpeechnerError(f"{label} on {text[start:end]!r} is blank or crosses another entity")
    if ORIGIN in data:
        return corrected(from_record(data[ORIGIN], path.parent, str(path), need_text=True), transcript)
    return Utterance(str(task.get("id", name)), transcript)


def _regions(task: Any, text: str) -> Iterator[tuple[int | None, Range]]:
    if "data" in task:
        done = [item for item in task.get("annotations") or () if not item.get("was_cancelled")]
        predicted = [item for item in task.get("predictions") or () if isinstance(item, dict)]
        versions = sorted(done, key=lambda item: item.get("updated_at") or "") or predicted
        regions = [
            item for item in (versions[-1]["result"] if versions else ()) if "labels" in item.get("value", ())
        ]
    else:
        regions = [
            {"id": f"{ORIGIN}{rank}", "value": value} for rank, value in enumerate(task.get("label") or ())
        ]
    for region in regions:
        value, ours = region["value"], re.fullmatch(rf"{ORIGIN}([0-9]{{1,9}})", str(region.get("id")))
        # A region of audio has seconds here, which would be misread as characters.
        start, end = index(value["start"]), index(value["end"])
        quoted = value.get("text")
        if not 0 <= start <= end <= len(text) or (
            quoted and quoted.replace("\\n", " ").split() != text[start:end].split()
        ):
            raise SpeechnerError(f"the text has {text[start:end]!r} at {start} to {end}, not {quoted!r}")
        for label in value["labels"]:
            yield int(ours[1]) if ours else None, (as_label(label), start, end)
