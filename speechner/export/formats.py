"""The output formats by name, and the text of results in any of them."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from speechner.corpora.manifest import Utterance, to_record
from speechner.errors import UsageError
from speechner.export import table
from speechner.export.columns import to_conll, to_ctm
from speechner.export.elan import to_elan
from speechner.export.label_studio import to_label_studio
from speechner.export.recordings import by_recording
from speechner.export.subtitles import to_srt, to_vtt
from speechner.export.textgrid import to_textgrid
from speechner.export.tree import format_tree

# A file of these holds one recording.
PER_RECORDING = {"textgrid": ".TextGrid", "elan": ".eaf", "brat": ".ann", "srt": ".srt", "vtt": ".vtt"}
FORMATS = ("tree", "json", "inline", "csv", "html", *PER_RECORDING, "conll", "ctm", "labelstudio")
_BY_SUFFIX = {
    **{suffix.lower(): name for name, suffix in PER_RECORDING.items()},
    **{f".{name}": name for name in ("json", "csv", "html", "conll", "ctm")},
    ".jsonl": "json",
    ".htm": "html",
}


def format_for(path: Path | None, default: str = "tree") -> str:
    return _BY_SUFFIX.get(path.suffix.lower(), default) if path else default


def formatted(results: Iterable[Utterance], name: str, folder: Path | None = None) -> Iterator[str]:
    """The text of one file, as the results come. Audio paths are relative to `folder`, or else absolute."""
    if name not in FORMATS:
        raise UsageError(f"no format {name!r}; choose from {', '.join(FORMATS)}")
    if name == "brat":
        raise UsageError("a brat document is several files: give --output a folder, or a name ending in .ann")
    if name in PER_RECORDING:
        return _of_one_recording(list(by_recording(results).values()), name, folder)
    if name == "html":
        from speechner.export.pages.review import review_page

        return review_page(list(results), folder)
    if name == "labelstudio":
        return to_label_studio(results, folder)
    if name in ("conll", "ctm"):
        return (to_conll if name == "conll" else to_ctm)(results)
    return (_of_result(result, rank, name, folder) for rank, result in enumerate(results))


def _of_one_recording(recordings: list[list[Utterance]], name: str, folder: Path | None) -> Iterator[str]:
    if len(recordings) > 1:
        raise UsageError(
            f"a {name} file holds one recording, and here are {len(recordings)}: give --output a folder"
        )
    for lines in recordings:
        if name == "elan":
            yield from to_elan(lines, folder)
        else:
            yield from {"textgrid": to_textgrid, "srt": to_srt, "vtt": to_vtt}[name](lines)


def _of_result(result: Utterance, rank: int, name: str, folder: Path | None) -> str:
    if name == "json":
        return json.dumps(to_record(result, folder, detailed=True), ensure_ascii=False) + "\n"
    if name == "inline":
        return result.tagged + "\n"
    if name == "csv":
        return ("" if rank else table.HEADER) + table.format_rows(result)
    return ("\n" if rank else "") + format_tree(result)
