"""Writing results to a file, or to a folder with a file per recording."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from speechner.annotation import quaero
from speechner.corpora.manifest import Utterance
from speechner.errors import UsageError
from speechner.export.brat import CONFIGURATION, brat_configuration, to_brat
from speechner.export.formats import PER_RECORDING, format_for, formatted
from speechner.export.label_studio import labelling_interface
from speechner.export.recordings import by_recording
from speechner.storage.atomic import atomic_file


def is_folder_for(output: Path, name: str) -> bool:
    if name not in PER_RECORDING or (output.exists() and not output.is_dir()):
        return False
    return output.is_dir() or output.suffix.lower() != PER_RECORDING[name].lower()


def write_results(
    results: Iterable[Utterance], output: str | os.PathLike[str], format: str | None = None
) -> None:
    """By default, in the format of the extension. One that holds a single recording may be given a folder."""
    output, labels = Path(output), set[str]()
    name = format or format_for(output, "json")

    def noted() -> Iterator[Utterance]:
        for line in results:
            labels.update(node.label for node, _ in line.transcript.nodes())
            yield line

    folder = output if is_folder_for(output, name) else output.parent
    if folder is output:
        for title, lines in by_recording(noted()).items():
            _write_document(lines, name, output / f"{title}{PER_RECORDING[name]}")
    else:
        _write_document(noted(), name, output)
    # With Quaero's labels, the user may want one that no result holds yet.
    offered = labels | quaero.LABELS if labels <= quaero.LABELS else labels
    if name == "brat" and not (folder / CONFIGURATION).exists():
        _write(folder / CONFIGURATION, [brat_configuration(offered)])
    if name == "labelstudio" and output.is_file():
        _write(output.with_suffix(".interface.xml"), [labelling_interface(offered)])


def _write_document(lines: Iterable[Utterance], name: str, path: Path) -> None:
    if name != "brat":
        # The mark tells Excel that the file is UTF-8.
        _write(path, chain(["\ufeff"] * (name == "csv"), formatted(lines, name, path.parent)))
        return
    files, text = to_brat(list(lines), path.parent), path.with_suffix(".txt")
    if text.exists() and not path.exists() and text.read_bytes() != "".join(files[".txt"]).encode():
        raise UsageError(f"{text} would be overwritten by brat's text; choose another --output")
    for suffix, content in files.items():
        _write(path.with_suffix(suffix), content)


def _write(path: Path, texts: Iterable[str]) -> None:
    def write_to(target: Path) -> None:
        with target.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            file.writelines(texts)

    # A pipe or a device cannot be replaced by renaming.
    if path.exists() and not path.is_file():
        write_to(path)
    else:
        with atomic_file(path) as staging:
            write_to(staging)
