"""CMU's AN4 corpus, with trees derived by rule from what each speaker was asked for."""

import re
from collections.abc import Sequence
from pathlib import Path

import soundfile

from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.corpora.an4_dates import date_components
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text

_FIELDS = {
    "cen1": ("pers.ind", "name.last"),
    "cen2": ("pers.ind", "name.first"),
    "cen3": ("loc.add.phys", "address-number"),
    "cen4": ("loc.oro", "name"),
    "cen5": ("loc.adm.town", "name"),
    "cen6": ("loc.add.phys", "zip-code"),
    "cen7": ("loc.add.elec", "name"),
}
_DATE = "cen8"
_LINE = re.compile(r"(?:<s>)?(?P<words>.*?)(?:</s>)?\s*\((?P<id>[^()\s]+)\)")


def read_an4(folder: Path, split: str) -> list[Utterance]:
    """The official `train` or `test` set, found anywhere under `folder`, in WAV or FLAC."""
    name = f"an4_{split}.transcription"
    files = sorted(path for path in folder.rglob("*") if not path.name.startswith("."))
    listing = next((path for path in files if path.name.lower() == name), None)
    if listing is None:
        raise SpeechnerError(f"{folder} is not AN4: it holds no {name}")
    audio = {path.stem.lower(): path for path in files if path.suffix.lower() in (".wav", ".flac", ".sph")}
    utterances = []
    for number, line in numbered_lines(read_text(listing)):
        match = _LINE.fullmatch(line.lower())
        if not match or match["id"].count("-") < 1:
            raise SpeechnerError(
                f"{listing}, line {number}: expected words, then an id such as (cen1-fash-b)"
            )
        if match["id"] not in audio:
            raise SpeechnerError(f"{listing}, line {number}: no audio file for {match['id']} under {folder}")
        prefix, speaker = match["id"].split("-")[:2]
        tokens = match["words"].split()
        transcript = Transcript(tuple(map(Word, tokens)), _tree(prefix, tokens), "en")
        path = audio[match["id"]]
        utterances.append(Utterance(match["id"], transcript, path, duration=_duration(path), speaker=speaker))
    return utterances


def _duration(path: Path) -> float:
    try:
        return soundfile.info(path).duration
    except soundfile.SoundFileError as error:
        raise SpeechnerError(f"{path}: not a readable audio file") from error


def _tree(prefix: str, tokens: Sequence[str]) -> tuple[Entity, ...]:
    if tokens and prefix == _DATE:
        return (Entity("time.date.abs", 0, len(tokens), date_components(tokens)),)
    if tokens and prefix in _FIELDS:
        label, component = _FIELDS[prefix]
        return (Entity(label, 0, len(tokens), (Entity(component, 0, len(tokens)),)),)
    return ()
