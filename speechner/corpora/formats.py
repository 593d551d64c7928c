"""The one table of input formats, and reading a file or a folder through it.

To add a format, write its reader and give it a row in `FORMATS`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from speechner.corpora import detection
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance, with_unique_ids
from speechner.errors import SpeechnerError, UsageError


@dataclass(frozen=True)
class InputFormat:
    """`reader` names a function of `speechner.corpora`, which is imported only when used.

    The reader takes an `InputFile`. With `by_path` it takes a path, and so cannot read standard input.
    A file is in this format if it has one of the `suffixes`, or else if `recognises` says so.
    """

    name: str
    reader: str
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[InputFile], bool] = lambda file: False
    by_path: bool = False
    takes_audio_folder: bool = False


def _starts(pattern: str) -> Callable[[InputFile], bool]:
    return lambda file: file.starts_like(pattern)


def _has_column(name: str) -> Callable[[InputFile], bool]:
    return lambda file: name in detection.header_names(file)


def _on_disk(*fields: Any, **options: Any) -> InputFormat:
    return replace(InputFormat(*fields, **options), by_path=True)


_XML = r"(<[?!][^>]*>\s*)*<"
# The first row that recognises a file wins.
FORMATS = (
    InputFormat("xlsx", "toolkits.table.read_xlsx", (), detection.is_xlsx, takes_audio_folder=True),
    _on_disk("textgrid", "corrected.textgrid.read_textgrid", (".textgrid",), _starts('File type = "ooText')),
    _on_disk("elan", "corrected.elan.read_elan", (".eaf",), _starts(f"{_XML}ANNOTATION_DOCUMENT")),
    _on_disk("brat", "brat.read_brat_lines", (".ann",), detection.is_brat),
    _on_disk("trs", "broadcast.transcripts.read_trs_lines", (".trs",), _starts(rf"{_XML}Trans\b")),
    InputFormat("vtt", "subtitles.read_subtitles", (".vtt",), _starts(r"WEBVTT\b")),
    InputFormat("srt", "subtitles.read_subtitles", (".srt",), detection.is_subtitles),
    _on_disk("labelstudio", "corrected.label_studio.read_label_studio", (), detection.is_label_studio),
    _on_disk(
        "slurp",
        "toolkits.slurp.read_slurp",
        recognises=lambda file: "slurp_id" in file.record and "tokens" in file.record,
        takes_audio_folder=True,
    ),
    _on_disk("lhotse", "toolkits.lhotse.read_lhotse", (), detection.is_lhotse),
    InputFormat("whisper", "whisper_json.read_whisper_json", (), detection.is_whisper),
    InputFormat("whisper-tsv", "whisper_json.read_whisper_table", (), detection.is_whisper_table),
    InputFormat("manifest", "lines.read_manifest_lines", (), detection.is_manifest),
    InputFormat("stm", "broadcast.transcripts.read_stm_lines", (".stm",), detection.is_stm),
    InputFormat("ctm", "ctm.read_ctm", (".ctm",), detection.is_ctm),
    _on_disk("slue", "toolkits.slue.read_slue", (), _has_column("normalized_text"), takes_audio_folder=True),
    _on_disk("hipe", "hipe.read_hipe", (), _has_column("ne_fine_lit")),
    _on_disk(
        "commonvoice",
        "toolkits.common_voice.read_common_voice",
        recognises=_has_column("client_id"),
        takes_audio_folder=True,
    ),
    InputFormat("csv", "toolkits.table.read_csv", (), detection.is_csv, takes_audio_folder=True),
    _on_disk("columns", "columns.read_columns", (), detection.is_columns),
    _on_disk("kaldi", "toolkits.kaldi.read_kaldi"),
    InputFormat("text", "lines.read_plain_lines"),
)
_BY_NAME = {row.name: row for row in FORMATS}
_BY_SUFFIX = {suffix: row for row in FORMATS for suffix in row.suffixes}
INPUT_FORMATS = tuple(sorted(_BY_NAME))
# Of a folder, the first of these groups that it holds is read. The later ones are often exports of the first.
_FOLDER_GROUPS = (("textgrid", "elan", "brat", "ctm"), ("trs",), ("stm",), ("vtt",), ("srt",))


def read_labelled(
    path: Path | str, name: str | None = None, audio_folder: Path | None = None
) -> list[Utterance]:
    """Read transcripts, with any entities, times and speakers that they have, from any format.

    Args:
        path: A file, a Kaldi data folder, or a folder of files that each hold one recording.
        name: One of `INPUT_FORMATS`. By default the format is detected. Plain text is never assumed, since
            it would pass for a transcript with no entity: ask for it as `text`.
        audio_folder: Where the clips of a spreadsheet, Common Voice, SLURP or SLUE are.

    Returns:
        The lines in their order, each with a unique id.

    Raises:
        UsageError: If there is no such format, or if the format takes no `audio_folder`.
        SpeechnerError: If the file is missing, faulty, or of a kind that is not read.
    """
    return read_input(InputFile(Path(path), audio_folder), name)


def read_input(file: InputFile, name: str | None = None) -> list[Utterance]:
    """As `read_labelled`, for an input that may also be standard input or plain text."""
    if name and name not in _BY_NAME:
        raise UsageError(f"no format {name!r}; choose from {', '.join(INPUT_FORMATS)}")
    if file.path and (folder := _kaldi_folder(file.path, name)):
        file, name = replace(file, path=folder), "kaldi"
    elif file.path and file.path.is_dir():
        if not (members := _members(file.path, name)):
            raise SpeechnerError(
                f"{file.path} is a folder with no wav.scp, and no TextGrid, ELAN, brat or CTM file, "
                "nor any .trs, STM, WebVTT or SRT file"
            )
        lines = [line for path in members for line in read_input(replace(file, path=path), name)]
        return with_unique_ids(lines)
    row = _BY_NAME[name] if name else _detected(file)
    if file.audio_folder and not row.takes_audio_folder:
        served = ", ".join(other.name for other in FORMATS if other.takes_audio_folder)
        raise UsageError(f"a folder of audio serves {served}; {file.name} is read as {row.name}")
    module, _, function = row.reader.rpartition(".")
    reader = getattr(import_module(f"speechner.corpora.{module}"), function)
    if not row.by_path:
        return with_unique_ids(reader(file))
    # Detection has emptied a pipe.
    if not file.path or (not name and file.path.is_fifo()):
        raise SpeechnerError(f"{file.name} is in the format {row.name}, which must be given as a file")
    return with_unique_ids(reader(file.path, file.audio_folder) if file.audio_folder else reader(file.path))


def _detected(file: InputFile) -> InputFormat:
    if row := _BY_SUFFIX.get(file.suffix):
        return row
    detection.refuse_binary(file)
    if row := next((row for row in FORMATS if row.recognises(file)), None):
        return row
    detection.refuse_unreadable(file)
    return _BY_NAME["text" if file.may_be_prose else "columns"]


def _kaldi_folder(path: Path, name: str | None) -> Path | None:
    if path.name == "wav.scp":
        return path.parent
    return path if path.is_dir() and (name == "kaldi" or (path / "wav.scp").is_file()) else None


def _members(folder: Path, name: str | None) -> list[Path]:
    files = [path for path in sorted(folder.rglob("[!.]*")) if path.suffix.lower() in _BY_SUFFIX]
    for group in [(name,)] if name else _FOLDER_GROUPS:
        if found := [path for path in files if _BY_SUFFIX[path.suffix.lower()].name in group]:
            return found
    return []
