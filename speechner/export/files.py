"""Writing results to a file, or to a folder with a file per recording."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from speechner.corpora.manifest import Utterance
from speechner.errors import UsageError
from speechner.export.formats import (
    WRITERS,
    SideFile,
    Writer,
    content_of,
    format_of_file,
    one_recording,
    writer_of,
)
from speechner.export.recordings import by_recording
from speechner.storage.atomic import is_stream, real_path
from speechner.storage.extensions import check_extension, is_gzip
from speechner.storage.inputs import check_not_inputs, sparing_recordings, tracked_inputs
from speechner.storage.outputs import check_folder, check_target, write_output


def is_folder_for(output: Path, name: str) -> bool:
    """Whether the format `name` takes `output` as a folder, with a file per recording."""
    writer = writer_of(name)
    if not writer.per_recording or (output.exists() and not output.is_dir()):
        return False
    return output.is_dir() or not writer.claims(output)


def check_results(output: Path, name: str, inputs: Sequence[Path] = ()) -> None:
    """Refuse, before any work, to write the format `name` to `output`. The errors are `check_target`'s."""
    writer = writer_of(name)
    if is_folder_for(output, name):
        if not output.is_dir():
            check_extension(output)
        check_folder(output, output)
        folder = real_path(output)
        if any(
            writer.claims(path) and real_path(path).parent == folder for path in (*inputs, *tracked_inputs())
        ):
            raise UsageError(
                f"{output} holds the inputs, which would be overwritten; choose another --output"
            )
        return
    if output.is_dir():
        raise UsageError(f"{output} is a folder; for this format --output takes the name of a file")
    if writer.file_only and (is_stream(output) or is_gzip(output)):
        raise UsageError(writer.file_only)
    _check_files(writer, [output], inputs)


def write_results(
    results: Iterable[Utterance], output: str | os.PathLike[str], format: str | None = None
) -> None:
    """Write results to a file, with the side files of their format.

    An earlier file of a kind that people correct by hand, or an earlier side file, is kept under a numbered
    name if its content differs. Other files are overwritten.

    Args:
        results: The lines to write.
        output: A file, which is compressed if its name ends in `.gz`. A format that holds one recording may
            be given a folder, and writes a file per recording there.
        format: A name in `export.formats.FORMATS`. By default, that of the extension, or else JSON Lines.

    Raises:
        SpeechnerError: The output is a recording of the results, is read-only, has the extension of a format
            that is not written, or cannot be written.
    """
    output = Path(output)
    name = format or format_of_file(output)
    writer = writer_of(name)
    check_results(output, name)
    if is_folder_for(output, name):
        suffix = writer.suffixes[0]
        _write_documents(
            name, {output / f"{title}{suffix}": own for title, own in by_recording(results).items()}
        )
    elif writer.side_files or writer.folder_files:
        _write_documents(
            name, {output: one_recording(results, name) if writer.per_recording else list(results)}
        )
    else:
        _write_main_file(name, output, sparing_recordings(results, output))


def _write_documents(name: str, documents: Mapping[Path, Sequence[Utterance]]) -> None:
    """Every name is checked before the first file is written."""
    writer, lines = WRITERS[name], list(chain.from_iterable(documents.values()))
    _check_files(writer, list(documents), {line.audio for line in lines if line.audio})
    for path, own in documents.items():
        for side, side_path in _side_files(writer, path):
            if side.common and side_path.is_file() and not path.exists():
                text = "".join(map(str, side.write(own, path.parent)))
                if side_path.read_bytes() != text.encode(errors="replace"):
                    raise UsageError(
                        f"{side_path} would be overwritten by the {name} export; choose another --output"
                    )
    for path, own in documents.items():
        _write_main_file(name, path, own)
        for side, side_path in _side_files(writer, path):
            write_output(side_path, side.write(own, path.parent), backup=True)
    for folder in {path.parent for path in documents}:
        for file_name, write in writer.folder_files:
            if not (folder / file_name).exists():
                write_output(folder / file_name, write(lines, folder))


def _write_main_file(name: str, path: Path, lines: Iterable[Utterance]) -> None:
    writer = WRITERS[name]
    parts = chain([writer.file_prefix], content_of(lines, name, None if is_stream(path) else path.parent))
    backup = writer.corrected or belongs_to_corrections(path)
    write_output(path, parts, backup=backup, binary_suffixes=_binary_suffixes(writer))


def belongs_to_corrections(path: Path) -> bool:
    """Whether the name is that of a file that people correct by hand, or of the side file of one."""
    for writer in (writer for writer in WRITERS.values() if writer.corrected):
        for file in {path, real_path(path)}:
            stems = [
                file.name.removesuffix(side.suffix)
                for side in writer.side_files
                if file.name.endswith(side.suffix)
            ]
            if writer.claims(file) or any(
                (file.parent / (stem + suffix)).exists() for stem in stems for suffix in writer.suffixes
            ):
                return True
    return False


def _check_files(writer: Writer, paths: Sequence[Path], inputs: Iterable[Path]) -> None:
    sides = [side_path for path in paths for _, side_path in _side_files(writer, path)]
    check_not_inputs([*paths, *sides], inputs)
    for path in (*paths, *sides):
        check_target(path, binary_suffixes=_binary_suffixes(writer))


def _side_files(writer: Writer, path: Path) -> list[tuple[SideFile, Path]]:
    if is_stream(path):
        return []
    bare = path.with_suffix("") if is_gzip(path) else path
    return [(side, bare.with_suffix(side.suffix)) for side in writer.side_files]


def _binary_suffixes(writer: Writer) -> tuple[str, ...]:
    return writer.suffixes if writer.binary else ()
