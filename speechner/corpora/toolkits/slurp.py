"""SLURP's annotations. A line per recording, named by its file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from speechner.annotation.inline import as_label
from speechner.annotation.levels import OUTSIDE
from speechner.annotation.transcript import Transcript
from speechner.corpora.columns import labelled_words
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import json_lines


def read_slurp(path: Path, audio_folder: Path | None = None) -> list[Utterance]:
    archive = "slurp_synth" if "synthetic" in path.stem else "slurp_real"
    nearby = (
        folder / name
        for folder in (path.parent, *path.resolve().parents[1:3])
        for name in (archive, f"audio/{archive}")
    )
    folder = audio_folder or next((item for item in nearby if item.is_dir()), path.parent / archive)
    lines = []
    for place, record in json_lines(path):
        try:
            transcript = _tree(record)
            extra: dict[str, Any] = {name: record[name] for name in ("scenario", "action") if name in record}
            files = [folder / item["file"] for item in record.get("recordings") or ()]
            own = [Utterance(file.stem, transcript, file, extra=extra) for file in files]
            lines += own or [Utterance(str(record["slurp_id"]), transcript, extra=extra)]
        except (KeyError, TypeError, IndexError, ValueError, AttributeError, SpeechnerError) as error:
            raise SpeechnerError(
                f"{place}: not a line of SLURP, with tokens and entities ({error!r})"
            ) from error
    return lines


def _tree(record: Mapping[str, Any]) -> Transcript:
    words = [token["surface"].lower() for token in record["tokens"]]
    tags = [OUTSIDE] * len(words)
    for entity in record["entities"]:
        for rank, index in enumerate(sorted(entity["span"])):
            tags[index] = f"{'I' if rank else 'B'}-{as_label(entity['type'])}"
    return replace(labelled_words(words, [tags]), language="en")
