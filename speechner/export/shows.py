"""Writing a show's timed lines in the formats of ETAPE."""

from collections.abc import Sequence
from xml.etree import ElementTree

from speechner.corpora.manifest import Utterance


def _times(line: Utterance) -> tuple[str, str]:
    return f"{line.offset:.3f}", f"{line.offset + (line.duration or 0):.3f}"


def to_ne(lines: Sequence[Utterance]) -> str:
    return "".join(f"{line.tagged}\n" for line in lines)


def to_stm(show: str, lines: Sequence[Utterance]) -> str:
    return "".join(
        f"{show} 1 {line.speaker} {' '.join(_times(line))} <o,f0,unknown> {line.text}\n" for line in lines
    )


def to_uem(show: str, lines: Sequence[Utterance]) -> str:
    return f"{show} 1 {_times(lines[0])[0]} {_times(lines[-1])[1]}\n"


def to_trs(show: str, lines: Sequence[Utterance]) -> bytes:
    add = ElementTree.SubElement
    root = ElementTree.Element("Trans", audio_filename=show)
    ids = {name: f"spk{rank}" for rank, name in enumerate(dict.fromkeys(line.speaker for line in lines), 1)}
    speakers = add(root, "Speakers")
    for name, speaker in ids.items():
        add(speakers, "Speaker", id=speaker, name=name or speaker)
    section = add(add(root, "Episode"), "Section", type="report", startTime="0", endTime=_times(lines[-1])[1])
    for line in lines:
        start, end = _times(line)
        turn = add(section, "Turn", speaker=ids[line.speaker], startTime=start, endTime=end)
        add(turn, "Sync", time=start).tail = f"\n{line.text}\n"
    return ElementTree.tostring(root, "ISO-8859-1")
