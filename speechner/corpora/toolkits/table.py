"""A spreadsheet of clips, as CSV or .xlsx: a row per line, with columns known by their names."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from speechner.annotation.inline import from_inline, from_text_or_inline
from speechner.corpora.broadcast.segments import read_seconds
from speechner.corpora.input_file import InputFile
from speechner.corpora.manifest import Utterance, with_default_ids
from speechner.corpora.toolkits.reports import refuse_report
from speechner.corpora.toolkits.rows import Row, parse_rows
from speechner.errors import SpeechnerError

log = logging.getLogger(__name__)

_COLUMNS = {
    "id": ("id", "utterance_id", "utt_id"),
    "audio": (
        "audio_filepath",
        "audio",
        "audio_path",
        "path",
        "file",
        "file_name",
        "filename",
        "wav",
        "wav_filename",
        "fichier",
    ),
    "text": ("text", "transcript", "transcription", "sentence", "wrd", "texte"),
    "tagged": ("tagged",),
    "start": ("offset", "start", "start_time", "start_s", "debut"),
    "end": ("end", "end_time", "end_s", "stop", "fin"),
    "duration": ("duration", "duration_s", "duree"),
    "speaker": ("speaker", "speaker_id", "spk_id", "locuteur"),
    "language": ("language", "locale", "langue"),
}
_KNOWN = {name for names in _COLUMNS.values() for name in names}
CONTENT_COLUMNS = (*_COLUMNS["audio"], *_COLUMNS["text"], *_COLUMNS["tagged"])


def read_table(path: Path, audio_folder: Path | None = None) -> list[Utterance]:
    return read_csv(InputFile(path, audio_folder))


def read_csv(file: InputFile) -> list[Utterance]:
    return _lines(parse_rows(file.text, file.name, CONTENT_COLUMNS), file)


def read_xlsx(file: InputFile) -> list[Utterance]:
    from speechner.corpora.toolkits.workbook import workbook_rows

    return _lines(workbook_rows(file.data, file.name, CONTENT_COLUMNS), file)


def is_header(names: Sequence[str]) -> bool:
    """Whether these are surely the names of columns, and not the words of a sentence."""
    return 2 * len(_KNOWN.intersection(names)) >= max(3, len(names))


def _lines(rows: Iterable[Row], file: InputFile) -> list[Utterance]:
    lines: list[Utterance] = []
    path, folder = file.name, file.audio_folder or file.folder
    for place, row in rows:
        if not lines:
            refuse_report(row, path)
        if not lines and (unread := [name for name in row if name and name not in _KNOWN]):
            log.warning("%s: these columns are not read: %s", path, ", ".join(unread))
        cells = {
            field: next((row[name] for name in names if row.get(name)), "")
            for field, names in _COLUMNS.items()
        }
        try:
            if not cells["audio"] and any(name in row for name in _COLUMNS["audio"]):
                raise SpeechnerError("the row names no audio file")
            lines.append(_line(cells, folder))
        except SpeechnerError as error:
            raise SpeechnerError(f"{place}: {error}") from error
    if lines and not any(line.words for line in lines):
        log.warning(
            "%s holds no transcript, so its lines have no text: it needs a column named %s",
            path,
            ", ".join(_COLUMNS["text"]) + " or tagged",
        )
    return with_default_ids(lines, folder)


def _line(cells: Mapping[str, str], folder: Path) -> Utterance:
    start, end, duration = (
        _seconds(cells[name], name) if cells[name] else None for name in ("start", "end", "duration")
    )
    if start is None and end is not None:
        raise SpeechnerError("the row has an end, but no start")
    if duration is None and end is not None and (duration := end - (start or 0.0)) < 0:
        raise SpeechnerError(f"the end, {cells['end']}, is before the start, {cells['start']}")
    transcript = from_inline(cells["tagged"]) if cells["tagged"] else from_text_or_inline(cells["text"])
    audio = folder / cells["audio"].replace("\\", "/") if cells["audio"] else None
    line = Utterance(cells["id"], transcript, audio, start or 0.0, duration, cells["speaker"] or None)
    return line.in_language(cells["language"])


def _seconds(cell: str, name: str) -> float:
    """Seconds, or a clock time such as 1:02:03.5."""
    parts = re.sub(r"\s|s$", "", cell).split(":", 2)
    return sum(read_seconds(part, f"the {name}") * 60**rank for rank, part in enumerate(reversed(parts)))
