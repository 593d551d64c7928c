"""Amazon's MASSIVE: JSON Lines whose slots are written `wake me at [time : six]`."""

import re
from dataclasses import replace
from pathlib import Path

from speechner.annotation.events import Close, Event, Open, from_events
from speechner.annotation.inline import as_label
from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import json_lines

_SLOT = re.compile(r"\[\s*([^\s\[\]:]+)\s*:([^\[\]]*)\]")
_FIELDS = ("id", "partition", "annot_utt")


def read_massive(folder: Path, locale: str) -> dict[str, list[Utterance]]:
    """The lines of `train`, `dev` and `test`."""
    name = f"{locale}.jsonl"
    path = next((path for path in sorted(folder.rglob("*")) if path.name.lower() == name.lower()), None)
    if path is None:
        raise SpeechnerError(f"{folder} holds no {name}")
    splits: dict[str, list[Utterance]] = {"train": [], "dev": [], "test": []}
    for place, record in json_lines(path):
        key, partition, annotated = (str(record.get(field, "")) for field in _FIELDS)
        try:
            if not key or partition not in splits or "annot_utt" not in record:
                raise SpeechnerError(
                    'expected an "id", an "annot_utt", and a "partition" of train, dev or test'
                )
            transcript = replace(_from_brackets(annotated), language=locale[:2].lower())
        except SpeechnerError as error:
            raise SpeechnerError(f"{place}: {error}") from error
        splits[partition].append(Utterance(key, transcript))
    return splits


def _from_brackets(text: str) -> Transcript:
    parts = _SLOT.split(text)
    if any("[" in part or "]" in part for part in parts):
        raise SpeechnerError("a bracket is not of the form [slot : words]")
    events: list[Event] = [*tokenise(parts[0])]
    for label, inside, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        events += [Open(as_label(label)), *tokenise(inside), Close(), *tokenise(after)]
    return replace(from_events(events), repairs=0)
