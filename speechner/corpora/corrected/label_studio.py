"""Label Studio's JSON and JSON-MIN exports of tasks that label a text."""

import logging
import re
from collections import Counter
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

log = logging.getLogger(__name__)

# The field of a task's data that holds our result, and the start of the ids of our regions.
ORIGIN = "speechner"


def read_label_studio(path: Path) -> list[Utterance]:
    """Each task's latest annotation, or else its prediction. Skipped and unopened tasks are left out."""
    content, lines = read_json(path), []
    left_out: Counter[str] = Counter()
    predicted = 0
    for rank, task in enumerate(content if isinstance(content, list) else [content], 1):
        try:
            if reason := _unfinished(task):
                left_out[reason] += 1
            else:
                lines.append(_line(task, str(rank), path))
                predicted += task.get("annotations") == []
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise SpeechnerError(
                f'{path}, task {rank}: expected a "text", and regions with offsets in it'
            ) from error
        except SpeechnerError as error:
            raise SpeechnerError(f"{path}, task {rank}: {error}") from error
    if predicted:
        log.warning("%s: %d tasks have no annotation, so their predictions are read", path, predicted)
    if left_out:
        counts = " and ".join(f"{count} {reason}" for reason, count in left_out.items())
        log.warning("%s: %d unfinished tasks are left out (%s)", path, left_out.total(), counts)
    return lines


def _unfinished(task: Any) -> str | None:
    """Why a task has no labels to read, if so. One that was submitted with no entity is finished."""
    if "data" not in task:
        opened = task.get("annotation_id") or task.get("annotator") or _flat_regions(task) or "label" in task
        return "skipped" if task.get("was_cancelled") else None if opened else "unopened"
    annotations = task.get("annotations") or ()
    if annotations:
        return "skipped" if all(item.get("was_cancelled") for item in annotations) else None
    return None if any(isinstance(item, dict) for item in task.get("predictions") or ()) else "unopened"


def is_flat_task(record: dict[str, Any]) -> bool:
    """Whether an object has the marks of a task in a JSON-MIN export."""
    return (
        "annotation_id" in record
        or ORIGIN in record
        or record.get("label") == []
        or bool(_flat_regions(record))
    )


def _flat_regions(task: Any) -> list[Any]:
    """JSON-MIN names their list after the interface's control, which is often `label`."""
    lists = (value for value in task.values() if isinstance(value, list))
    return [item for items in lists for item in items if isinstance(item, dict) and "labels" in item]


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
            {"id": f"{ORIGIN}{rank}", "value": value} for rank, value in enumerate(_flat_regions(task))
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
