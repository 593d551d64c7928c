"""ELRA's MEDIA dialogues: the callers' turns, with their concepts out of context and without specifiers."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from speechner.annotation.events import Close, Event, Open, from_events
from speechner.annotation.inline import as_label
from speechner.corpora.broadcast.conventions import spoken_words
from speechner.corpora.broadcast.segments import read_interval
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.xml import read_xml

log = logging.getLogger(__name__)

FILES = {"train": r"media_lot\d+\.xml", "dev": r"media_testhc_a_blanc\.xml", "test": r"media_testhc\.xml"}
_CHANNELS = {"l": 1, "r": 2}


class Turn(NamedTuple):
    """`channel` is the caller's in the recording of the `dialogue`, if the file says."""

    line: Utterance
    dialogue: str
    channel: int | None


def read_media(folder: Path, split: str) -> list[Turn]:
    files = {path.name.lower(): path for path in sorted(folder.rglob("*"))}
    paths = [path for name, path in files.items() if re.fullmatch(FILES[split], name)]
    if not paths:
        raise SpeechnerError(
            f"{folder} holds no {split} file of MEDIA: it needs media_lot1.xml and on, "
            "media_testHC_a_blanc.xml and media_testHC.xml"
        )
    return [turn for path in paths for turn in _turns(path)]


def _turns(path: Path) -> Iterator[Turn]:
    dialogues = list(read_xml(path).iter("dialogue"))
    if not dialogues:
        raise SpeechnerError(f"{path}: not a MEDIA file: it has no <dialogue>")
    unannotated = 0
    for dialogue in dialogues:
        for rank, turn in enumerate(dialogue.iterfind("turn[@speaker='spk']"), 1):
            name = turn.get("id") or f"{dialogue.get('id')}_{rank}"
            annotation = turn.find("semAnnotation[@withContext='false']")
            if annotation is None:
                unannotated += bool("".join(turn.itertext()).strip())
                continue
            try:
                start, end = read_interval(turn.get("startTime"), turn.get("endTime"))
                transcript = replace(from_events(_events(annotation)), language="fr", repairs=0)
            except SpeechnerError as error:
                raise SpeechnerError(f"{path}, turn {name}: {error}") from error
            if transcript.words:
                line = Utterance(name, transcript, None, start, end - start, dialogue.get("nameSpk"))
                side = Path(turn.get("audioFilename", "")).name.lower().split(".")[1:2]
                yield Turn(line, dialogue.get("id", ""), _CHANNELS.get("".join(side)))
    if unannotated:
        log.warning("%s: %d turns of the caller have no annotation, and are left out", path, unannotated)


def _events(annotation: Element) -> Iterator[Event]:
    for segment in annotation.iter("sem"):
        words = spoken_words(" ".join(segment.itertext()))
        concept = segment.get("concept")
        if concept is None:
            raise SpeechnerError("a <sem> has no concept")
        tagged: list[Event] = [Open(as_label(concept)), *words, Close()]
        yield from tagged[1:-1] if concept == "null" else tagged
