"""Words and their parts of speech, from CoNLL-U."""

from pathlib import Path

from speechner.errors import SpeechnerError
from speechner.storage.text import read_text


def read_parts_of_speech(path: Path) -> list[list[tuple[str, str]]]:
    """Each sentence as (word, tag) pairs. A contraction such as `du` stays whole, tagged `ADP+DET`."""
    sentences: list[list[tuple[str, str]]] = [[]]
    parts_left = 0
    for number, line in enumerate(read_text(path).split("\n"), 1):
        fields = line.split("\t")
        first, dash, last = fields[0].strip().partition("-")
        if not line.strip():
            sentences.append([])
        elif line.lstrip().startswith("#") or "." in first:
            continue
        elif len(fields) < 4 or not first.isdecimal() or (dash and not last.isdecimal()):
            raise SpeechnerError(f"{path}, line {number}: expected CoNLL-U's number, word, lemma and tag")
        elif dash:
            sentences[-1].append((fields[1], ""))
            parts_left = int(last) - int(first) + 1
        elif parts_left and sentences[-1]:
            word, tags = sentences[-1][-1]
            sentences[-1][-1] = word, f"{tags}+{fields[3]}".lstrip("+")
            parts_left -= 1
        else:
            sentences[-1].append((fields[1], fields[3]))
    return [sentence for sentence in sentences if sentence]
