"""Writing hits, and the list of who is mentioned most: to read, as JSON or CSV, or through any writer."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from speechner.archive.hits import EXACT, NEAR, Hit, Subject
from speechner.corpora.manifest import Utterance, with_unique_ids
from speechner.export.table import as_text, csv_line
from speechner.export.wording import printable, whole_clock

# The formats in which a hit is a line of its own. Any other gets the results of `excerpts`.
LIST_FORMATS = ("tree", "json", "csv")

_HIT_COLUMNS = (
    *("id", "label", "text", "start", "end", "speaker", "context"),
    *("match", "group", "value", "unit", "audio_filepath"),
)
_HEADINGS = {"person": "The same person, named otherwise", NEAR: "Near hits, which may be someone else"}


def hit_lines(hits: Sequence[Hit], name: str) -> Iterator[str]:
    """The hits in one of `LIST_FORMATS`."""
    if name == "tree":
        return _readable_hits(hits)
    return _records([hit.to_dict() for hit in hits], name, _HIT_COLUMNS)


def subject_lines(subjects: Sequence[Subject], name: str) -> Iterator[str]:
    """Who and what is mentioned most, in one of `LIST_FORMATS`."""
    if name == "tree":
        return _readable_subjects(subjects)
    return _records([it.to_dict() for it in subjects], name, [field.name for field in fields(Subject)])


def excerpts(hits: Sequence[Hit], context: bool = True) -> list[Utterance]:
    """A result for each hit, whose id ends with `(near)` or `(person)` unless it is exact.

    Formats that lay a recording out in time need them without `context`, since two contexts may overlap.
    """
    lines = []
    for hit in hits:
        words = hit.excerpt if context else hit.excerpt.sliced(*hit.excerpt.entities[0].span)
        start, end = words.span_of_time() or (0.0, None)
        name = hit.id if hit.match == EXACT else f"{hit.id} ({hit.match})"
        # The writers tell recordings apart by their audio.
        audio = hit.audio or (None if end is None else Path(hit.id))
        lines.append(Utterance(name, words, audio, start, end and end - start))
    return with_unique_ids(lines)


def _records(records: Sequence[dict[str, Any]], name: str, columns: Sequence[str]) -> Iterator[str]:
    if name == "json":
        yield from (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        return
    yield csv_line(columns)
    for record in records:
        cells = ("; ".join(record[key]) if isinstance(record[key], list) else record[key] for key in columns)
        yield csv_line([as_text(cell) if isinstance(cell, str) else cell for cell in cells])


def _readable_hits(hits: Sequence[Hit]) -> Iterator[str]:
    match = EXACT
    for rank, hit in enumerate(hits):
        if hit.match != match:
            match = hit.match
            yield "\n" * bool(rank) + f"{_HEADINGS[match]}:\n"
        cells = (
            "~" * hit.near,
            hit.id,
            None if hit.start is None else whole_clock(hit.start),
            hit.speaker,
            hit.label,
            " ".join(filter(None, (hit.value, hit.unit))),
            f"{hit.before}[{hit.text}]{hit.after}",
        )
        yield printable("  ".join(filter(None, cells))) + "\n"


def _readable_subjects(subjects: Sequence[Subject]) -> Iterator[str]:
    if not subjects:
        return
    width = max(len("type"), *(len(subject.label) for subject in subjects))
    yield f"mentions  recordings  {'type':{width}}  name\n"
    for subject in subjects:
        others = ", ".join(form for form in subject.forms if form != subject.name)
        name = f"{subject.name} (also {others})" if others else subject.name
        yield (
            printable(f"{subject.mentions:8}  {subject.recordings:10}  {subject.label:{width}}  {name}")
            + "\n"
        )
