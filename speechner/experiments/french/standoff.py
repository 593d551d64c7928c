"""Labels on outside text, stored without it.

A line is the sentence's key, then a `label:start:end` per node in the order of the opening tags. Keys and
offsets leave out whitespace, so that they outlive a change of spacing or of tokeniser.
"""

from collections.abc import Mapping
from hashlib import sha256
from itertools import accumulate
from pathlib import Path

from speechner.annotation.offsets import Range, from_offsets
from speechner.annotation.transcript import Transcript
from speechner.storage.atomic import write_text
from speechner.storage.text import numbered_lines, read_text


def sentence_key(transcript: Transcript) -> str:
    return sha256("".join(transcript.tokens).encode()).hexdigest()[:16]


def read_standoff(path: Path) -> dict[str, list[Range]]:
    rows = (line.split() for _, line in numbered_lines(read_text(path)))
    return {
        key: [(label, int(start), int(end)) for label, start, end in (node.split(":") for node in nodes)]
        for key, *nodes in rows
    }


def write_standoff(path: Path, transcripts: Mapping[str, Transcript]) -> None:
    lines = []
    for key, transcript in sorted(transcripts.items()):
        offsets = list(accumulate(map(len, transcript.tokens), initial=0))
        nodes = (f"{node.label}:{offsets[node.first]}:{offsets[node.stop]}" for node, _ in transcript.nodes())
        lines.append(" ".join([key, *nodes]) + "\n")
    write_text(path, "".join(lines))


def with_labels(sentence: Transcript, ranges: list[Range]) -> Transcript:
    text = sentence.text
    positions = [index for index, char in enumerate(text) if not char.isspace()]
    return from_offsets(
        text, [(label, positions[start], positions[end - 1] + 1) for label, start, end in ranges]
    )[0]
