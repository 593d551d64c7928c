"""Where the files of a redaction go. Every path is checked before any work is done."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from speechner.audio.folders import audio_files
from speechner.audio.masking import can_be_masked_as, check_masked_name
from speechner.errors import SpeechnerError, UsageError
from speechner.export.files import belongs_to_corrections
from speechner.redaction.key import DEFAULT_KEY_NAME, check_key
from speechner.storage.atomic import files_under, real_path
from speechner.storage.extensions import AUDIO_SUFFIXES
from speechner.storage.inputs import note_input
from speechner.storage.outputs import check_target

log = logging.getLogger(__name__)

_FOLDER_TABLE = "masks.csv"
_FILES_NAMED = 5


@dataclass(frozen=True)
class Copy:
    """A recording, its masked `output` and its `transcript`. `name` is the output's, within its folder."""

    audio: Path
    output: Path
    transcript: Path
    name: str

    @property
    def replaces_a_copy(self) -> bool:
        """An earlier masked copy has its transcript beside it. Any other file may be the user's recording."""
        return _beside(self.output, ".txt").exists()

    @property
    def backs_up_transcript(self) -> bool:
        return self.transcript == _beside(self.output, ".txt") or belongs_to_corrections(self.transcript)


@dataclass(frozen=True)
class Destinations:
    """`folder` is the folder to share, if the input is a folder."""

    copies: Sequence[Copy]
    table: Path | None
    key: Path | None
    folder: Path | None = None

    def check(self) -> None:
        """Raise `UsageError` or `SpeechnerError` if a file would replace an input, or cannot be written."""
        texts = [*(copy.transcript for copy in self.copies), *filter(None, [self.table])]
        paths = [*(copy.output for copy in self.copies), *texts, *filter(None, [self.key])]
        for path, count in Counter(map(real_path, paths)).items():
            if count > 1:
                raise UsageError(f"two of the outputs are one file, {path}")
        for copy in self.copies:
            check_masked_name(copy.output)
        for path in texts:
            check_target(path)

    def strays(self, written: Sequence[Copy]) -> Iterator[str]:
        """A warning of the other files in the folder to share. A backup may hold what is now masked."""
        if not self.folder or not self.folder.is_dir():
            return
        own = {self.table, *(path for copy in written for path in (copy.output, copy.transcript))}
        if others := [name for name in files_under(self.folder) if self.folder / name not in own]:
            rest = f" and {len(others) - _FILES_NAMED} more" if others[_FILES_NAMED:] else ""
            yield (
                f"{self.folder} holds files that this run did not write, so check them before you share it: "
                f"{', '.join(others[:_FILES_NAMED])}{rest}"
            )


def _beside(output: Path, suffix: str) -> Path:
    return output.with_name(output.name + suffix)


def destinations_for(
    source: Path,
    output: Path,
    *,
    transcript: Path | None = None,
    table: Path | None = None,
    wants_table: bool = False,
    key: Path | None = None,
    wants_key: bool = False,
) -> Destinations:
    """The files for `source`, a recording or a folder of them. A folder always gets a table of masks.

    The key goes with the recordings that are not masked, unless `key` says where.
    Raises `UsageError` or `SpeechnerError` for a choice that would lose a file or give the key away.
    """
    if wants_key:
        key = key or (source if source.is_dir() else source.parent) / DEFAULT_KEY_NAME
    if source.is_dir():
        if transcript:
            raise UsageError(
                "--transcript is for one recording; in a folder, each copy has its own beside it"
            )
        found = Destinations(_copies_of_folder(source, output), table or output / _FOLDER_TABLE, key, output)
    else:
        if not output.name:
            raise UsageError(f"{output} is a folder; for one recording, give --output the name of a file")
        copy = Copy(source, output, transcript or _beside(output, ".txt"), output.name)
        if real_path(output) == real_path(copy.transcript):
            raise UsageError("--transcript and --output are one file")
        found = Destinations([copy], table or (_beside(output, ".masks.csv") if wants_table else None), key)
    for copy in found.copies:
        note_input(copy.audio)
    found.check()
    if key:
        _check_key_is_apart(key, source, output)
        check_key(key)
    return found


def _is_within(path: Path, folder: Path) -> bool:
    return real_path(path).is_relative_to(real_path(folder))


def _copies_of_folder(source: Path, output: Path) -> list[Copy]:
    if output.is_file() or (output.suffix.lower() in AUDIO_SUFFIXES and not output.is_dir()):
        raise UsageError(f"{source} is a folder, so --output must be a folder too")
    if _is_within(output, source) or _is_within(source, output):
        raise UsageError(
            f"one of {source} and {output} holds the other; choose an output apart from the recordings, "
            "so that masked and unmasked files are never mixed"
        )
    if not (recordings := audio_files(source)):
        raise SpeechnerError(f"{source}: this folder holds no audio or video file")
    copies = []
    for audio in recordings:
        name = audio.relative_to(source).as_posix() + ("" if can_be_masked_as(audio) else ".flac")
        copies.append(Copy(audio, output / name, output / f"{name}.txt", name))
    return copies


def _check_key_is_apart(key: Path, source: Path, output: Path) -> None:
    if source.is_dir():
        if _is_within(key, output) or _is_within(key.parent, output):
            raise UsageError(f"the key {key} would be among the files to share; put it outside {output}")
        if not key.exists() and any(output.rglob("*.txt")):
            log.warning("the key %s is new, so its numbers may differ from those already in %s", key, output)
    elif real_path(key).parent == real_path(output).parent != real_path(source.parent):
        log.warning("the key %s is beside the masked copy; move it before you share that folder", key)
