"""A split of Mozilla Common Voice, such as `fr/train.tsv`."""

from pathlib import Path

from speechner.annotation.tokens import from_text
from speechner.corpora.manifest import Utterance
from speechner.corpora.toolkits.rows import read_rows
from speechner.errors import SpeechnerError


def read_common_voice(path: Path, audio_folder: Path | None = None) -> list[Utterance]:
    lines = []
    for place, row in read_rows(path, ("path", "sentence"), quoted=False):
        if not row.get("path") or "sentence" not in row:
            raise SpeechnerError(f"{place}: expected a path and a sentence")
        audio = (audio_folder or path.parent / "clips") / row["path"]
        transcript = from_text(row["sentence"], row.get("locale") or None)
        lines.append(Utterance(audio.stem, transcript, audio, speaker=row.get("client_id") or None))
    return lines
