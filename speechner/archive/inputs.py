"""What `index` reads: audio to decode, results to take as they are, and other archives."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from speechner.archive.database import ARCHIVE_SUFFIXES, format_version
from speechner.archive.sources import Incoming, part_of, stored_path
from speechner.audio.folders import audio_files
from speechner.corpora import detection
from speechner.corpora.formats import read_input
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import MANIFEST_SUFFIXES, Utterance, file_ids, parse_manifest
from speechner.errors import SpeechnerError
from speechner.storage.extensions import AUDIO_SUFFIXES, content_suffix
from speechner.storage.signatures import binary_kind
from speechner.storage.text import json_records

log = logging.getLogger(__name__)

_HEAD_BYTES = 4096


@dataclass
class Inputs:
    """The files that the user's paths stand for, by kind."""

    audio: list[Path] = field(default_factory=list)
    transcripts: list[Path] = field(default_factory=list)
    archives: list[Path] = field(default_factory=list)
    errors: list[SpeechnerError] = field(default_factory=list)


def sorted_inputs(paths: Iterable[Path], output: Path) -> Inputs:
    """A folder stands for its recordings or, if it has none, for the results and archives that it holds."""
    inputs = Inputs()
    for path in dict.fromkeys(paths):
        if not path.exists():
            inputs.errors.append(SpeechnerError(f"{path}: no such file or folder"))
        elif not path.is_dir():
            _sort_file(path, output, inputs)
        elif recordings := audio_files(path):
            inputs.audio += recordings
        else:
            suffixes = (*MANIFEST_SUFFIXES, *ARCHIVE_SUFFIXES)
            held = [file for file in sorted(path.rglob("[!.]*")) if content_suffix(file) in suffixes]
            for file in held:
                _sort_file(file, output, inputs)
            # It may be a Kaldi folder, or hold files that were corrected in another tool.
            inputs.transcripts += [] if held else [path]
    return inputs


def _sort_file(path: Path, output: Path, inputs: Inputs) -> None:
    if output.exists() and path.exists() and path.samefile(output):
        log.info("%s is the archive itself, and is not read as an input", path)
    elif path.suffix.lower() in AUDIO_SUFFIXES:
        inputs.audio.append(path)
    elif path.suffix.lower() in ARCHIVE_SUFFIXES or format_version(path) is not None:
        inputs.archives.append(path)
    else:
        (inputs.audio if _starts_like_audio(path) else inputs.transcripts).append(path)


def _starts_like_audio(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return (binary_kind(file.read(_HEAD_BYTES)) or "").startswith("audio")


def read_transcripts(path: Path) -> tuple[list[Utterance], list[Utterance]]:
    """The lines that have a transcript, and those that only name audio to decode."""
    file = InputFile(path)
    if path.is_dir():
        try:
            return read_input(file), []
        except SpeechnerError as error:
            raise SpeechnerError(f"{path}: this folder holds no audio, video or results ({error})") from error
    if (
        not file.is_json
        or not file.record.keys() & {"audio_filepath", "tagged"}
        or detection.is_whisper(file)
    ):
        lines = read_input(file)
        return [line for line in lines if line.words], [it for it in lines if it.audio and not it.words]
    lines = parse_manifest(file.text, file.name, file.folder, need_text=False)
    if all(line.words for line in lines):
        return lines, []
    # The result for a silent recording has no words either, but it has the field `tagged`.
    records = (record for _, record in json_records(file.text, file.name))
    is_result = [it.words or "tagged" in own or not it.audio for it, own in zip(lines, records, strict=True)]
    pairs = list(zip(lines, is_result, strict=True))
    return [line for line, done in pairs if done], [line for line, done in pairs if not done]


def audio_lines(files: Iterable[Path], folder: Path) -> list[Utterance]:
    """A line for each file, named by its stem or, where stems collide, its path from the archive's folder."""
    paths = list(
        {stored_path(path, folder): Path(os.path.normpath(path.absolute())) for path in files}.values()
    )
    names = file_ids(paths, folder)
    return [Utterance(names[path], audio=path) for path in paths]


def recordings_in(lines: Sequence[Utterance], origin: Path, folder: Path) -> Iterator[Incoming]:
    """Lines of one audio file make one recording, unless all start together. A line of text is one too."""
    by_audio: dict[tuple[bytes, str], list[Utterance]] = defaultdict(list)
    keys = {path: stored_path(path, folder) for path in {line.audio for line in lines} if path}
    for line in lines:
        if line.audio:
            by_audio[keys[line.audio], part_of(line)].append(line)
        else:
            yield Incoming(line.id, [line], origin, line.id)
    for (_, part), own in by_audio.items():
        own.sort(key=lambda line: line.offset)
        first = Incoming(own[0].id, own, own[0].audio or origin, part)
        if len(own) == 1:
            yield first
        elif own[0].offset == own[-1].offset:
            yield from (replace(first, name=it.id, lines=[it], part=f"{part} {it.id}") for it in own)
        else:
            yield replace(first, name=first.source.stem)
