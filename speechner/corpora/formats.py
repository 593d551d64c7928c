"""The formats of transcripts by name, and telling which one a file is in."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from speechner.corpora.manifest import MANIFEST_SUFFIXES, Utterance, with_unique_ids
from speechner.corpora.toolkits.rows import find_header
from speechner.corpora.toolkits.table import CONTENT_COLUMNS
from speechner.errors import SpeechnerError, UsageError
from speechner.storage.text import read_text

# Each is imported when chosen, so that `score` starts quickly.
_READERS = {
    "manifest": "manifest.read_manifest",
    "columns": "columns.read_columns",
    "hipe": "hipe.read_hipe",
    "textgrid": "corrected.textgrid.read_textgrid",
    "elan": "corrected.elan.read_elan",
    "brat": "brat.read_brat_lines",
    "labelstudio": "corrected.label_studio.read_label_studio",
    "kaldi": "toolkits.kaldi.read_kaldi",
    "lhotse": "toolkits.lhotse.read_lhotse",
    "commonvoice": "toolkits.common_voice.read_common_voice",
    "csv": "toolkits.table.read_table",
    "slurp": "toolkits.slurp.read_slurp",
    "slue": "toolkits.slue.read_slue",
    "ctm": "text_inputs.read_recognised",
    "whisper": "text_inputs.read_recognised",
}
INPUT_FORMATS = tuple(_READERS)
_WITH_AUDIO_FOLDER = ("commonvoice", "csv", "slurp", "slue")
# A folder of such files is read whole.
_DOCUMENTS = {".textgrid": "textgrid", ".eaf": "elan", ".ann": "brat", ".ctm": "ctm"}
_JSON_MARKS = {
    "slurp": r'"slurp_id"\s*:',
    "lhotse": r'"supervisions"\s*:|"recording_id"\s*:',
    "whisper": r'"segments"\s*:\s*\[',
}
_HEAD = 2**16


def read_labelled(
    path: Path | str, name: str | None = None, audio_folder: Path | None = None
) -> list[Utterance]:
    """A file or a folder, in the format `name`, or else in the one that it looks like."""
    if name and name not in _READERS:
        raise UsageError(f"no format {name!r}; choose from {', '.join(_READERS)}")
    path = Path(path).parent if Path(path).name == "wav.scp" else Path(path)
    if path.is_dir() and name != "kaldi" and not (path / "wav.scp").is_file():
        files = [
            file
            for file in sorted(path.rglob("[!.]*"))
            if _DOCUMENTS.get(file.suffix.lower()) in ([name] if name else _READERS)
        ]
        if not files:
            raise SpeechnerError(
                f"{path} is a folder with no wav.scp, and no TextGrid, ELAN, brat or CTM file"
            )
        return with_unique_ids([line for file in files for line in read_labelled(file, name, audio_folder)])
    name = name or _detected(path)
    module, _, function = _READERS[name].rpartition(".")
    reader: Callable[..., list[Utterance]] = getattr(import_module(f"speechner.corpora.{module}"), function)
    if audio_folder and name not in _WITH_AUDIO_FOLDER:
        raise UsageError(
            f"a folder of audio serves {', '.join(_WITH_AUDIO_FOLDER)}; {path} is read as {name}"
        )
    return with_unique_ids(reader(path, audio_folder) if audio_folder else reader(path))


def _detected(path: Path) -> str:
    suffix = path.suffix.lower()
    if path.is_dir():
        return "kaldi"
    if suffix in _DOCUMENTS:
        return _DOCUMENTS[suffix]
    # A pipe can be read only once.
    if not path.is_file():
        return "manifest"
    if suffix == ".txt" and path.with_suffix(".ann").is_file():
        return "brat"
    head = read_text(path)[:_HEAD].lstrip()
    listed = bool(re.match(r"\[\s*[{\]]", head))
    # A task of Label Studio may hold a manifest line of ours.
    if re.match(r'\{\s*"data"', head) or (listed and re.search(r'"(data|speechner)"\s*:\s*\{', head)):
        return "labelstudio"
    if listed or suffix in MANIFEST_SUFFIXES or head[:1] in ("{", ""):
        if (
            re.search(r'"(audio_filepath|tagged)"\s*:', head)
            and '"sources"' not in head
            and '"custom"' not in head
        ):
            return "manifest"
        otherwise = "labelstudio" if listed else "manifest"
        return next((name for name, mark in _JSON_MARKS.items() if re.search(mark, head)), otherwise)
    _, _, names = find_header(head, (*CONTENT_COLUMNS, "normalized_text", "ne_fine_lit")) or (0, "", [])
    for mark, name in {"normalized_text": "slue", "ne_fine_lit": "hipe", "client_id": "commonvoice"}.items():
        if mark in names:
            return name
    # A column file may hold the word `text` too, but with a label at the end of its line.
    is_header = len(names) > 1 and not re.fullmatch(r"o|[biesul]_.*", names[-1])
    return "csv" if suffix == ".csv" or is_header else "columns"
