"""What `decode` reads: audio and video files, folders of them, and manifests."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from speechner.audio.folders import audio_files
from speechner.corpora.manifest import MANIFEST_SUFFIXES, Utterance, file_ids, read_manifest, with_unique_ids
from speechner.errors import SpeechnerError
from speechner.storage.extensions import content_suffix


def gather_audio(inputs: Sequence[Path]) -> tuple[list[Utterance], list[SpeechnerError]]:
    """The lines to decode, in order and with distinct ids, and what stood in the way of the others."""
    lines: list[Utterance] = []
    errors = []
    seen: set[Path] = set()
    for path in inputs:
        try:
            if content_suffix(path) in MANIFEST_SUFFIXES and not path.is_dir():
                for line in read_manifest(path, need_text=False):
                    if line.audio:
                        lines.append(line)
                    else:
                        errors.append(SpeechnerError(f'{path}: the line {line.id!r} has no "audio_filepath"'))
                continue
            files = audio_files(path) if path.is_dir() else [path]
            if not files:
                raise SpeechnerError(f"{path}: this folder holds no audio or video file")
            lines += (Utterance("", audio=file) for file in files if file.absolute() not in seen)
            seen.update(file.absolute() for file in files)
        except SpeechnerError as error:
            errors.append(error)
    names = file_ids((line.audio for line in lines if line.audio and not line.id), Path())
    return with_unique_ids(
        [replace(line, id=line.id or names[line.audio]) for line in lines if line.audio]
    ), errors
