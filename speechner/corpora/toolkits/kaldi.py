"""Kaldi's data folders. A command in `wav.scp` is never run."""

from pathlib import Path

from speechner.annotation.inline import from_text_or_inline
from speechner.corpora.broadcast.segments import read_interval, read_seconds
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text

Table = dict[str, tuple[str, str]]


def read_kaldi(folder: Path) -> list[Utterance]:
    recordings = {
        key: _audio(value, place, folder) for key, (place, value) in _table(folder / "wav.scp").items()
    }
    texts, speakers, segments = (
        _table(folder / name) if (folder / name).exists() else None
        for name in ("text", "utt2spk", "segments")
    )
    lines = []
    for key, (place, text) in (texts or dict.fromkeys(segments or recordings, (str(folder), ""))).items():
        try:
            transcript, recording, start, duration = from_text_or_inline(text), key, 0.0, None
            if segments is not None:
                if key not in segments:
                    raise SpeechnerError(f"{key} is not in segments")
                place, fields = segments[key]
                recording, start, duration = _segment(fields.split())
            if recording not in recordings:
                raise SpeechnerError(f"{recording} is not in wav.scp")
        except SpeechnerError as error:
            raise SpeechnerError(f"{place}: {error}") from error
        speaker = speakers[key][1] if speakers and key in speakers else None
        lines.append(Utterance(key, transcript, recordings[recording], start, duration, speaker))
    return lines


def _table(path: Path) -> Table:
    """Each key, with its place and the rest of its line."""
    table: Table = {}
    for number, line in numbered_lines(read_text(path)):
        key, *rest = line.split(maxsplit=1)
        if key in table:
            raise SpeechnerError(f"{path}, line {number}: {key} is repeated")
        table[key] = f"{path}, line {number}", "".join(rest)
    return table


def _segment(fields: list[str]) -> tuple[str, float, float | None]:
    if len(fields) != 3:
        raise SpeechnerError("expected an utterance, its recording, a start and an end")
    recording, start, end = fields
    if end in ("-1", "-1.0"):
        return recording, read_seconds(start, "the start"), None
    first, last = read_interval(start, end)
    return recording, first, last - first


def _audio(value: str, place: str, folder: Path) -> Path:
    if value.endswith("|") or not value:
        raise SpeechnerError(f"{place}: a command is never run; write the path of the audio, in any format")
    return recipe_path(value, folder)


def recipe_path(value: str, folder: Path) -> Path:
    """Kaldi's and Lhotse's paths start from the recipe's folder, which is above the data's `folder`."""
    candidates = [Path(value), *(parent / value for parent in (folder, *folder.resolve().parents))]
    return next((path for path in candidates if path.is_file()), folder / value)
