"""The sentences of the open corpora whose licences let the weights be distributed."""

from collections.abc import Callable, Iterator
from pathlib import Path

from speechner.annotation.sentences import split_sentences
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import Transcript
from speechner.corpora.brat import read_brat
from speechner.storage.text import numbered_lines, parse_json, read_json, read_text


def _lines(path: Path) -> list[str]:
    return [line for _, line in numbered_lines(read_text(path))]


def winer(folder: Path) -> Iterator[Transcript]:
    """Wikinews sentences with WiNER's seven coarse types, less the articles that FENEC draws on."""
    overlap = {line.split()[0] for line in _lines(folder / "OVERLAP-with-fenec.txt")}
    for annotation in sorted(folder.glob("20*/*/*.ann")):
        text = annotation.with_suffix(".txt")
        if text.relative_to(folder).as_posix() not in overlap:
            for paragraph in read_brat(text):
                yield from split_sentences(paragraph)


def wikiner(folder: Path) -> Iterator[Transcript]:
    """Wikipedia sentences. Their labels, made from links, are not used."""
    for block in read_text(folder / "test_bio.txt").split("\n\n"):
        yield from_text(" ".join(line.split("\t")[0] for line in block.split("\n")))


def assemblee(folder: Path) -> Iterator[Transcript]:
    return map(from_text, _lines(folder / "sentences.txt"))


def massive(folder: Path) -> Iterator[Transcript]:
    """Requests to an assistant, from the training partition alone."""
    path = folder / "fr-FR.jsonl"
    records = (parse_json(line, str(path)) for line in _lines(path))
    return (from_text(record["utt"]) for record in records if record["partition"] == "train")


def popcorn(folder: Path) -> Iterator[Transcript]:
    for report in read_json(folder / "train.json").values():
        yield from split_sentences(from_text(report["text"]))


SOURCES: dict[str, Callable[[Path], Iterator[Transcript]]] = {
    "winer-fr": winer,
    "wikiner-fr": wikiner,
    "assemblee": assemblee,
    "massive": massive,
    "popcorn": popcorn,
}
