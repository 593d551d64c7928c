"""Finding a corpus's shows in a folder, however it is laid out."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from speechner.audio.folders import AUDIO_SUFFIXES
from speechner.corpora.broadcast.segments import Segment
from speechner.corpora.broadcast.stm import read_stm
from speechner.corpora.broadcast.uem import Region, read_uem
from speechner.storage.digests import digest_of_files

log = logging.getLogger(__name__)

# Other versions of an STM file, and the annotations that Quaero ships on recognisers' output.
_STM_VARIANT = re.compile(r"\.(ne|ne_e2|spk)\.|part\.")
_NOT_REFERENCES = re.compile(r"asr[-_]annot|output[-_]system|__macosx")
_SPLIT_WORDS = {"train": "train|trn|training", "dev": "dev|devel|development", "test": "test|tst|eval"}


def show_key(name: str) -> str:
    """What a show's files have in common, whatever their case, separators and extensions."""
    return name.partition(".")[0].lower().replace("-", "_")


@dataclass
class ShowFiles:
    """`splits` are those that its folders name. `stm` is a file, which may hold other shows too."""

    name: str
    audio: Path | None = None
    trs: Path | None = None
    stm: Path | None = None
    ne: Path | None = None
    regions: list[Region] = field(default_factory=list)
    splits: set[str] = field(default_factory=set)

    def completed_by(self, other: "ShowFiles") -> "ShowFiles":
        return ShowFiles(**{name: value or getattr(other, name) for name, value in vars(self).items()})


def find_shows(
    folder: Path, encoding: str | None = None, without: Collection[Path] = ()
) -> dict[str, ShowFiles]:
    """By key, the shows that have a transcript or trees. The folders in `without` are not searched."""
    shows: dict[str, ShowFiles] = {}
    files = list(_files(folder, without))

    def show_of(name: str, path: Path) -> ShowFiles:
        show = shows.setdefault(show_key(name), ShowFiles(name.partition(".")[0]))
        show.splits |= _splits_named(path.relative_to(folder).parts[:-1])
        return show

    for path in files:
        suffix = path.suffix.lower()
        if suffix == ".trs":
            show = show_of(path.name, path)
            show.trs = show.trs or path
        elif suffix == ".ne":
            show = show_of(path.name, path)
            if show.ne and "norm" not in str(show.ne).lower() and _differ(show.ne, path):
                log.warning("%s has several .ne files: %s is used, not %s", show.name, show.ne, path)
            show.ne = show.ne or path
        elif suffix == ".stm" and not _STM_VARIANT.search(path.name.lower()):
            for name in read_stm(path, encoding):
                show = show_of(name, path)
                show.stm = show.stm or path
    for path in files:
        suffix = path.suffix.lower()
        if suffix in AUDIO_SUFFIXES and show_key(path.name) in shows:
            show = show_of(path.name, path)
            if not show.audio or (suffix == ".wav" and show.audio.suffix.lower() != ".wav"):
                show.audio = path
        elif suffix == ".uem":
            for name, regions in read_uem(path).items():
                if show_key(name) in shows:
                    shows[show_key(name)].regions += regions
    return dict(sorted(shows.items()))


def stm_segments(shows: dict[str, list[Segment]], name: str) -> list[Segment]:
    return next(segments for other, segments in shows.items() if show_key(other) == show_key(name))


def _files(folder: Path, without: Collection[Path]) -> Iterator[Path]:
    """Those in a folder of normalised annotations come first, so that they are preferred."""
    kept = (
        path
        for path in _walk(folder, {*map(Path.resolve, without)})
        if not _NOT_REFERENCES.search(str(path.relative_to(folder)).lower())
    )
    yield from sorted(kept, key=lambda path: ("norm" not in str(path.relative_to(folder)).lower(), path))


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, since audio is often kept on another disk."""
    if folder.resolve() not in seen:
        seen.add(folder.resolve())
        for path in sorted(folder.glob("[!.]*")):
            yield from _walk(path, seen) if path.is_dir() else [path]


def _splits_named(folders: Sequence[str]) -> set[str]:
    words = {word for name in folders for word in re.split(r"[\W_]+", name.lower())}
    return {split for split, names in _SPLIT_WORDS.items() if words & set(names.split("|"))}


def _differ(one: Path, other: Path) -> bool:
    return digest_of_files(one) != digest_of_files(other)
