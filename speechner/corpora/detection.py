"""How each input format is told from its content. `formats.FORMATS` gives the order of these tests."""

import re

from speechner.corpora.corrected.label_studio import is_flat_task
from speechner.corpora.ctm import looks_like_ctm
from speechner.corpora.input_file import InputFile
from speechner.corpora.toolkits.rows import find_header
from speechner.corpora.toolkits.table import CONTENT_COLUMNS, is_header
from speechner.corpora.whisper_json import is_whisper_json, is_whisper_segment
from speechner.errors import SpeechnerError
from speechner.storage.extensions import AUDIO_SUFFIXES, BINARY_SUFFIXES
from speechner.storage.signatures import binary_kind, is_workbook
from speechner.storage.text import numbered_lines

_TO_SRT = "convert it to SRT or WebVTT first"
# Text that is not a transcript's words, by its first characters.
_UNREAD = {
    r"\[Script Info\]": f"SubStation Alpha subtitles (.ass, .ssa); {_TO_SRT}",
    r"\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+\n": f"SubViewer subtitles (.sbv); {_TO_SRT}",
    r"\{\d+\}\{\d+\}": f"MicroDVD subtitles (.sub); {_TO_SRT}",
    r"(\[\w+:[^\n]*\]\n)*\[\d\d:\d\d\.\d\d\]": f"LRC lyrics (.lrc); {_TO_SRT}",
    r"(?s)(<\?xml.{0,500})?<tt[\s:>]": f"TTML subtitles; {_TO_SRT}",
    r"(SPEAKER|SPKR-INFO) \S+ \d+ [\d<]": "RTTM, which says who speaks when, and holds no words",
    r"@UTF8\n|@Begin\n": "a CHAT transcript (.cha); export it to ELAN or to Praat first",
    r"(?i)<!DOCTYPE html|<html[\s>]": "an HTML page; save its text as plain text first",
    r"<\?xml\s": "XML, and of XML only ELAN's .eaf and Transcriber's .trs are read",
}
_STM_LINE = re.compile(r"\S+\s+\S{1,3}\s+\S+\s+\d+\.\d+\s+\d+\.\d+(\s|$)")
_LABELLED_WORD = re.compile(r"\S.*[ \t](O|[BIESLU]-\S+)")
_LINES_TESTED = 50


def refuse_binary(file: InputFile) -> None:
    """Raise for a file that is not text and that only its extension names, such as headerless audio."""
    if file.suffix in BINARY_SUFFIXES and b"\0" in file.data[:4096] and not binary_kind(file.data):
        raise _unread_extension(file)


def _unread_extension(file: InputFile) -> SpeechnerError:
    if file.suffix in AUDIO_SUFFIXES:
        return SpeechnerError(f"{file.name}: not text: it is audio or video; use `speechner decode`")
    if file.suffix == ".xlsx":
        return SpeechnerError(f"{file.name}: not a whole Excel workbook")
    return SpeechnerError(
        f"{file.name}: a {file.suffix} file is not read; save it as text, CSV or .xlsx first"
    )


def refuse_unreadable(file: InputFile) -> None:
    """Raise for a file of a known kind that holds no transcript that we can read, and name the kind."""
    if file.suffix in BINARY_SUFFIXES:
        raise _unread_extension(file)
    if kind := next((kind for start, kind in _UNREAD.items() if file.starts_like(start)), None):
        raise SpeechnerError(f"{file.name} is {kind}")
    if file.is_json:
        fields = f", with the fields {', '.join(list(file.record)[:8])}" if file.record else ""
        raise SpeechnerError(
            f'{file.name} is JSON of an unknown kind{fields}. It has no "text" or "tagged" field as a '
            "manifest has, and it is not from Whisper, Label Studio, Lhotse or SLURP"
        )


def is_xlsx(file: InputFile) -> bool:
    return is_workbook(file.data)


def is_brat(file: InputFile) -> bool:
    return (
        not file.may_be_prose and file.suffix == ".txt" and file.unpacked_path.with_suffix(".ann").is_file()
    )


def is_label_studio(file: InputFile) -> bool:
    task = file.record
    if "tagged" in task or "audio_filepath" in task:
        return False
    if isinstance(task.get("data"), dict):
        return "text" not in task
    # JSON-MIN is one flat array, and its first task may be an unopened one.
    tasks, _ = file.first_json
    return isinstance(tasks, list) and any(isinstance(item, dict) and is_flat_task(item) for item in tasks)


def is_lhotse(file: InputFile) -> bool:
    fields = file.record.keys()
    is_cut = "supervisions" in fields or "tracks" in fields or isinstance(file.record.get("recording"), dict)
    return not fields & {"audio_filepath", "tagged"} and (is_cut or {"recording_id", "duration"} <= fields)


def is_whisper(file: InputFile) -> bool:
    value, whole = file.first_json
    if whole and is_whisper_json(value):
        return True
    return is_whisper_segment(file.record, in_array=isinstance(value, list))


def is_whisper_table(file: InputFile) -> bool:
    """Whisper's own TSV and CSV count in milliseconds. No segment lasts 200 seconds."""
    match = re.match(r"start[\t,]end[\t,](?:speaker[\t,])?text\n(\d{1,9})[\t,](\d{1,9})[\t,]", file.head)
    return match is not None and int(match[2]) - int(match[1]) >= 200


def is_manifest(file: InputFile) -> bool:
    """Faulty JSON counts too, since this reader names the faulty line."""
    fields = file.record.keys() & {"text", "tagged", "audio_filepath"}
    return not file.head or (file.is_json and (bool(fields) or file.first_json[0] in (None, [])))


def is_subtitles(file: InputFile) -> bool:
    return file.starts_like(r"(\d+\s+)?\[?\d+:\d\d[:\d]*[.,]\d+ *--> *\d")


def is_ctm(file: InputFile) -> bool:
    return looks_like_ctm(file.head)


def is_stm(file: InputFile) -> bool:
    lines = [line for _, line in numbered_lines(file.head) if not line.startswith(";;")][:3]
    return bool(lines) and all(map(_STM_LINE.match, lines))


def header_names(file: InputFile) -> list[str]:
    """The names in its header, if it has one that a reader of tables knows."""
    _, _, names = find_header(file.head, (*CONTENT_COLUMNS, "normalized_text", "ne_fine_lit")) or (0, "", [])
    return [] if file.is_json else names


def is_csv(file: InputFile) -> bool:
    names = header_names(file)
    if file.suffix == ".csv" or is_header(names):
        return True
    # A column file may hold the word `text` too, but with a label at the end of its line.
    likely = len(names) > 1 and not re.fullmatch(r"o|[biesul]_.*", names[-1])
    return likely and (file.suffix == ".tsv" or not file.may_be_prose)


def is_columns(file: InputFile) -> bool:
    lines = [line for _, line in numbered_lines(file.head) if not line.startswith("#")][:_LINES_TESTED]
    return len(lines) > 2 and all(map(_LABELLED_WORD.fullmatch, lines))
