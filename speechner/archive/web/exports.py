"""Results as one file to download. Audio paths are absolute, since nobody knows where it will be saved."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

from speechner.corpora.manifest import Utterance
from speechner.corpora.segmenting import segmented
from speechner.export.formats import WRITERS, Writer, content_of
from speechner.export.recordings import by_recording

# As `convert --segment` cuts them.
_TRAINING_SECONDS = 15.0

_Parts = Iterable[str | bytes]


def training_lines(results: Iterable[Utterance]) -> Iterator[Utterance]:
    """Cut at pauses into lines that a model can train on. A recording with no word times stays whole."""
    for line in results:
        can_be_cut = not line.audio or line.transcript.span_of_time()
        yield from segmented(line, _TRAINING_SECONDS) if can_be_cut else [line]


def suffix_of(format_name: str) -> str:
    """The extension of a format's main file."""
    return next(iter(WRITERS[format_name].suffixes), ".json" if WRITERS[format_name].side_files else ".txt")


def export(results: Iterable[Utterance], format_name: str, title: str, target: Path, *, many: bool) -> str:
    """Write `target`, and give the name to save it under. What takes several files is a ZIP archive.

    `many` says that the results may be of several recordings.
    """
    writer = WRITERS[format_name]
    if not (writer.side_files or writer.folder_files or (many and writer.per_recording)):
        with target.open("wb") as file:
            _write(_main_file(results, format_name), file)
        return title + suffix_of(format_name)
    lines = list(results)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, parts in _files(lines, format_name, writer, title):
            with bundle.open(name, "w", force_zip64=True) as file:
                _write(parts, file)
    return f"{title}.{format_name}.zip"


def _files(
    lines: Sequence[Utterance], format_name: str, writer: Writer, title: str
) -> Iterator[tuple[str, _Parts]]:
    for stem, own in (by_recording(lines) if writer.per_recording else {title: lines}).items():
        yield stem + suffix_of(format_name), _main_file(own, format_name)
        yield from ((stem + side.suffix, side.write(own, None)) for side in writer.side_files)
    yield from ((name, write(lines, None)) for name, write in writer.folder_files)


def _main_file(lines: Iterable[Utterance], format_name: str) -> _Parts:
    return chain([WRITERS[format_name].file_prefix], content_of(lines, format_name, None))


def _write(parts: _Parts, file: IO[bytes]) -> None:
    file.writelines(part.encode(errors="replace") if isinstance(part, str) else part for part in parts)
