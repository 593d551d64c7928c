"""UEM: the scored regions of shows, a line each, as `show channel start end`."""

from pathlib import Path

from speechner.corpora.broadcast.segments import read_interval
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, read_text

Region = tuple[float, float]


def read_uem(path: Path) -> dict[str, list[Region]]:
    regions: dict[str, list[Region]] = {}
    for number, line in numbered_lines(read_text(path)):
        if line.startswith(";;"):
            continue
        fields = line.split()
        try:
            if len(fields) != 4:
                raise SpeechnerError("expected show, channel, start and end")
            regions.setdefault(fields[0], []).append(read_interval(*fields[2:]))
        except SpeechnerError as error:
            raise SpeechnerError(f"{path}, line {number}: {error}") from error
    return regions
