"""The table of output formats. A new writer is one row of `WRITERS`."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speechner.corpora.brat import TIMES_SUFFIX
from speechner.corpora.manifest import Utterance, to_record
from speechner.errors import SpeechnerError, UsageError
from speechner.export import brat
from speechner.export.columns import to_conll, to_ctm
from speechner.export.elan import to_elan
from speechner.export.label_studio import to_interface, to_label_studio
from speechner.export.reading import to_text
from speechner.export.recordings import by_recording
from speechner.export.rttm import to_rttm
from speechner.export.subtitles import to_srt, to_vtt
from speechner.export.table import to_csv
from speechner.export.textgrid import to_textgrid
from speechner.export.tree import to_trees
from speechner.storage.atomic import is_stream
from speechner.storage.extensions import BINARY_SUFFIXES, TEXT_FORMAT_SUFFIXES, content_suffix

log = logging.getLogger(__name__)

# Three centuries, so that times counted from 1970 pass.
MAX_SECONDS = 1e10

# Takes the lines, and the folder that audio paths are relative to, or None for absolute paths. The lines are
# a list for a side file or a file per recording, and otherwise an iterator. Gives the file's parts in order.
Write = Callable[[Any, Path | None], Iterable[str] | Iterable[bytes]]


@dataclass(frozen=True)
class SideFile:
    """A file written beside each output, whose name has `suffix` in place of the output's extension.

    If the suffix is a `common` one, a file of that name with no output beside it is the user's own document,
    and the export is refused.
    """

    suffix: str
    write: Write
    common: bool = False


@dataclass(frozen=True)
class Writer:
    """How a format is written.

    Attributes:
        write: Gives the content of one file, as text or, if `binary`, as bytes.
        suffixes: The extensions that choose this format. The first one names the files in a folder.
        per_recording: A file holds one recording, so several recordings need a folder.
        corrected: People correct such files by hand, so an earlier one is backed up.
        file_only: Why it cannot go to standard output, if it cannot.
        file_prefix: What a file starts with, and standard output does not.
        folder_files: Names of files that serve a whole folder, each written only if it is absent.
    """

    write: Write
    suffixes: tuple[str, ...] = ()
    binary: bool = False
    per_recording: bool = False
    corrected: bool = False
    file_only: str = ""
    file_prefix: str = ""
    side_files: tuple[SideFile, ...] = ()
    folder_files: tuple[tuple[str, Write], ...] = ()

    def claims(self, path: Path) -> bool:
        """Whether the name has one of this format's extensions."""
        return content_suffix(path) in map(str.lower, self.suffixes)


def _pathless(write: Callable[[Any], Iterable[str] | Iterable[bytes]]) -> Write:
    """For a format that holds no audio path."""
    return lambda lines, folder: write(lines)


def _to_json(results: Iterable[Utterance], folder: Path | None) -> Iterator[str]:
    return (json.dumps(to_record(line, folder, detailed=True), ensure_ascii=False) + "\n" for line in results)


def _to_inline(results: Iterable[Utterance]) -> Iterator[str]:
    return (line.tagged + "\n" for line in results)


def _to_html(results: Iterable[Utterance], folder: Path | None) -> Iterator[str]:
    from speechner.export.pages.review import review_page

    return review_page(list(results), folder)


def _to_docx(results: Iterable[Utterance]) -> Iterator[bytes]:
    from speechner.export.word import to_docx

    return to_docx(results)


def _to_xlsx(results: Iterable[Utterance]) -> Iterator[bytes]:
    from speechner.export.workbook import to_xlsx

    return to_xlsx(results)


WRITERS = {
    "tree": Writer(_pathless(to_trees)),
    "json": Writer(_to_json, (".jsonl", ".json", ".ndjson")),
    "inline": Writer(_pathless(_to_inline)),
    # The byte order mark tells Excel that the file is UTF-8.
    "csv": Writer(_pathless(to_csv), (".csv",), file_prefix="\ufeff"),
    "html": Writer(_to_html, (".html", ".htm")),
    "textgrid": Writer(_pathless(to_textgrid), (".TextGrid",), per_recording=True, corrected=True),
    "elan": Writer(to_elan, (".eaf",), per_recording=True, corrected=True),
    "brat": Writer(
        _pathless(brat.to_annotations),
        (".ann",),
        per_recording=True,
        corrected=True,
        file_only="a brat document is several files: give --output a folder, or a name ending in .ann",
        side_files=(SideFile(".txt", _pathless(brat.to_text), common=True), SideFile(TIMES_SUFFIX, _to_json)),
        folder_files=((brat.CONFIGURATION, _pathless(brat.to_configuration)),),
    ),
    "srt": Writer(_pathless(to_srt), (".srt",), per_recording=True, corrected=True),
    "vtt": Writer(_pathless(to_vtt), (".vtt",), per_recording=True, corrected=True),
    "conll": Writer(_pathless(to_conll), (".conll",)),
    "ctm": Writer(_pathless(to_ctm), (".ctm",)),
    "rttm": Writer(_pathless(to_rttm), (".rttm",)),
    # It claims no extension, since a name that ends in .txt has always got the command's default format.
    "txt": Writer(_pathless(to_text), corrected=True),
    "docx": Writer(_pathless(_to_docx), (".docx",), binary=True, corrected=True),
    "xlsx": Writer(_pathless(_to_xlsx), (".xlsx",), binary=True, corrected=True),
    "labelstudio": Writer(
        to_label_studio, corrected=True, side_files=(SideFile(".interface.xml", _pathless(to_interface)),)
    ),
}
FORMATS = tuple(WRITERS)
PER_RECORDING = {name: writer.suffixes[0] for name, writer in WRITERS.items() if writer.per_recording}


def writer_of(name: str) -> Writer:
    """The row of a format. Raises UsageError if there is none."""
    if name not in WRITERS:
        raise UsageError(f"no format {name!r}; choose from {', '.join(WRITERS)}")
    return WRITERS[name]


def format_for(path: Path | None, default: str = "tree") -> str:
    """The format that the extension names, or else `default`."""
    return next((name for name, writer in WRITERS.items() if path and writer.claims(path)), default)


def format_of_file(output: Path, default: str = "json") -> str:
    """The format for an output whose format was not given.

    A name that promises no format gets `default`, with a notice unless it is a pipe or a device. Raises
    UsageError if it promises a text format that is not in the table. A binary one is refused later, with the
    other faults of an output.
    """
    if name := format_for(output, ""):
        return name
    if is_stream(output):
        return default
    suffix = content_suffix(output)
    if suffix in TEXT_FORMAT_SUFFIXES:
        known = " ".join(writer.suffixes[0] for writer in WRITERS.values() if writer.suffixes)
        raise UsageError(
            f"{output}: speechner does not write {suffix} files; use one of {known}, or give --format"
        )
    if suffix not in BINARY_SUFFIXES and not output.is_dir():
        title = "JSON Lines" if default == "json" else f"the {default} format"
        log.warning("%s names no format, so it gets %s; --format chooses another", output, title)
    return default


def formatted(results: Iterable[Utterance], name: str, folder: Path | None = None) -> Iterator[str]:
    """The text of one file, as the results come. Audio paths are relative to `folder`, or else absolute.

    Raises UsageError at once for a format that is unknown, binary or made of several files.
    """
    writer = writer_of(name)
    if writer.file_only or writer.binary:
        raise UsageError(writer.file_only or f"the {name} format is not text: give --output a file")
    return (part for part in content_of(results, name, folder) if isinstance(part, str))


def content_of(results: Iterable[Utterance], name: str, folder: Path | None) -> Iterator[str | bytes]:
    """The parts of one file. Raises UsageError if the format holds one recording and there are several."""
    writer, lines = writer_of(name), map(_with_sane_times, results)
    if not writer.per_recording:
        yield from writer.write(lines, folder)
    elif own := one_recording(lines, name):
        yield from writer.write(own, folder)


def one_recording(results: Iterable[Utterance], name: str) -> Sequence[Utterance]:
    """The lines in order of time. Raises UsageError, naming the format, if they are of several recordings."""
    recordings = list(by_recording(results).values())
    if len(recordings) > 1:
        raise UsageError(
            f"a {name} file holds one recording, and here are {len(recordings)}: give --output a folder"
        )
    return recordings[0] if recordings else []


def _with_sane_times(line: Utterance) -> Utterance:
    times = (line.offset, line.duration, *(time for word in line.words for time in (word.start, word.end)))
    if wild := next((time for time in times if time and not abs(time) < MAX_SECONDS), None):
        raise SpeechnerError(f"{line.id}: {wild:g} s is not a time in a recording")
    return line
