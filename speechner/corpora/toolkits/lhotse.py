"""Lhotse's manifests: cuts, or supervisions with their recordings beside them. A line per supervision."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from speechner.annotation.inline import from_inline, from_text_or_inline
from speechner.corpora.manifest import Utterance
from speechner.corpora.result_fields import read_language, read_number, with_measures
from speechner.corpora.toolkits.kaldi import recipe_path
from speechner.errors import SpeechnerError
from speechner.storage.text import json_lines

# Transforms that leave the file's words where they are. `Speed` and `Tempo` move them.
_KEEPING_TIMES = ("Resample", "Volume", "LoudnessNormalization", "Narrowband", "Compress", "Clipping")


def read_lhotse(path: Path) -> list[Utterance]:
    lines: list[Utterance] = []
    recordings: dict[str, Any] | None = None
    for place, record in json_lines(path):
        try:
            if "recording_id" in record:
                recordings = recordings or _recordings_beside(path)
                if record["recording_id"] not in recordings:
                    raise SpeechnerError(f"no recording {record['recording_id']} beside it")
                lines.append(_line(record, recordings[record["recording_id"]], 0.0, path))
            else:
                lines += _of_cut(record, path)
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise SpeechnerError(f"{place}: not a cut or a supervision of Lhotse ({error!r})") from error
        except SpeechnerError as error:
            raise SpeechnerError(f"{place}: {error}") from error
    return lines


def _recordings_beside(path: Path) -> dict[str, Any]:
    other = path.with_name(re.sub("supervisions", "recordings", path.name, flags=re.IGNORECASE))
    if other == path or not other.is_file():
        raise SpeechnerError("these supervisions need their recordings beside them, under the same name")
    return {record.get("id", ""): record for _, record in json_lines(other)}


def _of_cut(cut: Mapping[str, Any], path: Path) -> Iterator[Utterance]:
    if cut.get("type") in ("MixedCut", "PaddingCut") or "recording" not in cut:
        raise SpeechnerError("this cut has no recording of its own; save its audio with Lhotse first")
    start = read_number(cut, "start") or 0.0
    for supervision in cut.get("supervisions") or [{"id": cut["id"], "duration": cut["duration"]}]:
        yield _line(supervision, cut["recording"], start, path)


def _line(
    supervision: Mapping[str, Any], recording: Mapping[str, Any], origin: float, path: Path
) -> Utterance:
    channel = supervision.get("channel", 0)
    sources = recording["sources"]
    source = next((item for item in sources if channel in item["channels"]), sources[0])
    if source["type"] != "file":
        raise SpeechnerError("its audio is not a plain file; no command is run and no address fetched")
    for transform in recording.get("transforms") or ():
        if transform["name"] not in _KEEPING_TIMES:
            raise SpeechnerError(
                f"its audio goes through Lhotse's {transform['name']}, so its times may not be those of "
                "the file; save its audio with Lhotse first"
            )
    tagged = (supervision.get("custom") or {}).get("tagged")
    transcript = from_inline(tagged) if tagged else from_text_or_inline(supervision.get("text") or "")
    items = (supervision.get("alignment") or {}).get("word") or ()
    # Unlike a supervision's start, these times count from the start of the recording.
    words = [
        {"word": item[0], "start": item[1], "end": item[1] + item[2]} for item in items if item[0].strip()
    ]
    transcript = replace(with_measures(transcript, {"words": words}), language=read_language(supervision))
    return Utterance(
        str(supervision["id"]),
        transcript,
        recipe_path(source["source"], path.parent),
        read_number({"start": round(origin + supervision.get("start", 0), 6)}, "start") or 0.0,
        read_number(supervision, "duration"),
        supervision.get("speaker"),
    )
