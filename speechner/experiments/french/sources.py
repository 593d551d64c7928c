"""The sentences of the open corpora whose licences let the weights be distributed."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from speechner.annotation.sentences import split_sentences
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.corpora.brat import read_brat
from speechner.errors import SpeechnerError
from speechner.storage.text import numbered_lines, parse_json, read_json, read_text

# Every article that FENEC's Wikinews sample shares with WiNER dates from these months.
_DRAWN_ON_BY_FENEC = ("2018_03", "2018_04")
_CONLLU_TEXT = "# text = "
_SPACE_IN_A_WORD = re.compile(r" (?=(?:'(?:s|re|ve|ll|d|m)|n't)\b|[,.;:!?)%](?: |$))|(?<=[($]) ")


def find(folder: Path, pattern: str) -> Path:
    """The first match at any depth, so that a source's own layout and a trimmed copy both work."""
    for path in sorted(folder.rglob(pattern)):
        return path
    raise SpeechnerError(f"{folder} holds no {pattern}")


def _lines(path: Path) -> list[str]:
    return [line for _, line in numbered_lines(read_text(path))]


def winer(folder: Path) -> Iterator[Transcript]:
    """Wikinews sentences with WiNER's seven coarse types, less the articles that FENEC draws on."""
    for annotation in sorted(folder.rglob("20*.ann")):
        if not annotation.name.startswith(_DRAWN_ON_BY_FENEC):
            for paragraph in read_brat(annotation.with_suffix(".txt")):
                yield from split_sentences(paragraph)


def wikiner(folder: Path) -> Iterator[Transcript]:
    """Wikipedia sentences. Their labels, made from links, are not used."""
    for block in read_text(find(folder, "test_bio.txt")).split("\n\n"):
        yield from_text(" ".join(line.split("\t")[0] for line in block.split("\n")))


def assemblee(folder: Path) -> Iterator[Transcript]:
    """Sentences of parliamentary debate: one file, or one per sitting as at the source."""
    sittings = sorted(folder.rglob("debats-assemblee-nationale/*.txt")) or [find(folder, "sentences.txt")]
    return (from_text(line) for path in sittings for line in _lines(path))


def massive(folder: Path) -> Iterator[Transcript]:
    """Requests to an assistant, from the training partition alone."""
    path = find(folder, "fr-FR.jsonl")
    records = (parse_json(line, str(path)) for line in _lines(path))
    return (from_text(record["utt"]) for record in records if record["partition"] == "train")


def popcorn(folder: Path) -> Iterator[Transcript]:
    for report in read_json(find(folder, "train.json")).values():
        yield from split_sentences(from_text(report["text"]))


def parliament(language: str, folder: Path) -> Iterator[Transcript]:
    """VoxPopuli's transcripts, a line each, or as MSNER keeps them. Its test sets are never read."""
    for path in sorted(folder.rglob(f"{language}-text.txt")):
        yield from map(from_text, _lines(path))
    for split in ("train", "validation"):
        for path in sorted(folder.rglob(f"transcript-{language}-{split}-*.jsonl")):
            yield from (from_text("".join(parse_json(line, str(path))["input"])) for line in _lines(path))


def gum(folder: Path) -> Iterator[Transcript]:
    """Interviews, hearings and news: a sentence a line, or in CoNLL-U as at the source."""
    if treebank := sorted(folder.rglob("dep/GUM_*.conllu")):
        lines = (line for path in treebank for line in _lines(path) if line.startswith(_CONLLU_TEXT))
        return (from_text(line.removeprefix(_CONLLU_TEXT)) for line in lines)
    return (from_text(line) for path in sorted(folder.rglob("GUM_*.txt")) for line in _lines(path))


def wikigold(folder: Path) -> Iterator[Transcript]:
    """English Wikipedia, with the spacing that its tokeniser took away. Its flat labels are not used."""
    for block in read_text(find(folder, "wikigold.conll.txt")).split("\n\n"):
        tokens = (line.split(" ")[0] for line in block.split("\n") if line)
        yield from_text(_SPACE_IN_A_WORD.sub("", " ".join(tokens)))


SOURCES: dict[str, Callable[[Path], Iterator[Transcript]]] = {
    "winer-fr": winer,
    "wikiner-fr": wikiner,
    "assemblee": assemblee,
    "massive": massive,
    "popcorn": popcorn,
}


class Source(NamedTuple):
    """`folder` is its name among the recipe's sources."""

    folder: str
    language: str
    sentences: Callable[[Path], Iterator[Transcript]]


# Those of the second round, by the name of their file of labels.
BILINGUAL_SOURCES = {
    "parliament-fr": Source("parliament", "fr", partial(parliament, "fr")),
    "parliament-en": Source("parliament", "en", partial(parliament, "en")),
    "gum": Source("gum", "en", gum),
    "wikigold": Source("wikigold", "en", wikigold),
}
