"""Column files, as in CoNLL: a word per line with its label last, and a blank line after each sentence."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from speechner.annotation.inline import as_label
from speechner.annotation.levels import JOINER, LEVELS, OUTSIDE, from_levels
from speechner.annotation.tokens import tokenise
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import read_text

# It marks a column of word classes, as in the usual release of ATIS.
_NO_CLASS = "<NOTABLE>"
_BOUNDARIES = ("-DOCSTART-", "-X-")
_PREFIXED = re.compile(r"(?P<place>[BIESLU])-(?P<label>.+)")
_SUFFIXED = re.compile(r"(?P<label>.+)-(?P<place>[BIESLU])")
_MAX_LINE = 2000

Rows = Sequence[tuple[int, Sequence[str]]]


def read_columns(path: Path, rewrite: Callable[[str], str] = str) -> list[Utterance]:
    """A line per sentence, named by its rank. Labels are IOB1, IOB2, BIOES, BILOU, or bare."""
    sentences = list(_sentences(path))
    rows = [fields for sentence in sentences for _, fields in sentence]
    if not rows:
        raise SpeechnerError(f"{path} holds no word")
    marked = any(_marked(fields[-1]) for fields in rows)
    if not marked and not any(fields[-1] == OUTSIDE for fields in rows):
        raise SpeechnerError(
            f"{path}: neither a manifest nor columns that end with labels such as O or B-loc"
        )
    with_classes = len(rows[0]) == 3 and any(fields[1] == _NO_CLASS for fields in rows)
    # Our own export has the leaves and the inner nodes before the roots.
    nested = len(rows[0]) == 1 + LEVELS and all(
        tag == OUTSIDE or _PREFIXED.fullmatch(tag) for fields in rows for tag in fields[1:]
    )
    lines = []
    for rank, sentence in enumerate(sentences, 1):
        try:
            levels = [
                list(_bio(sentence, -level, marked)) for level in range(1, 1 + (LEVELS if nested else 1))
            ]
        except SpeechnerError as error:
            raise SpeechnerError(f"{path}, {error}") from error
        words = [rewrite(fields[0]) for _, fields in sentence]
        classes = [fields[1].replace(_NO_CLASS, "") for _, fields in sentence] if with_classes else None
        lines.append(Utterance(str(rank), labelled_words(words, levels, classes)))
    return lines


def labelled_words(
    words: Sequence[str], levels: Sequence[Sequence[str]], classes: Sequence[str] | None = None
) -> Transcript:
    """The words are cut by our own tokeniser, as the text that a tagger will be given is."""
    pieces = [tokenise(word) for word in words]
    for own, name in zip(pieces, classes or (), strict=False):
        own[:] = (
            replace(piece, word_class=re.sub("^B-", "I-", name) if rank else name)
            for rank, piece in enumerate(own)
        )
    tree = replace(from_levels(Transcript(tuple(map(Word, words))), levels), repairs=0)
    return tree.rewritten(
        [piece for own in pieces for piece in own], [*accumulate(map(len, pieces), initial=0)]
    )


def _sentences(path: Path) -> Iterator[Rows]:
    rows: list[tuple[int, Sequence[str]]] = []
    width = 0
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        if len(line) > _MAX_LINE:
            raise SpeechnerError(
                f"{path}, line {number}: a line of columns is limited to {_MAX_LINE} characters"
            )
        fields = line.split()
        # Between tabs, a word may hold spaces.
        if len(fields) != width and len(cells := re.split(r"\s*\t\s*", line.strip())) > 1:
            fields = cells
        if not fields or fields[0] in _BOUNDARIES:
            if rows:
                yield rows
            rows = []
        elif line.startswith("#") and not rows and not (fields[-1] == OUTSIDE or _marked(fields[-1])):
            continue
        elif len(fields) < 2 or len(fields) != (width := width or len(fields)):
            raise SpeechnerError(
                f"{path}, line {number}: {len(fields)} column(s), where {max(width, 2)} are expected, "
                "from the word to its label"
            )
        else:
            rows.append((number, fields))


def _marked(tag: str) -> re.Match[str] | None:
    return _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag)


def _bio(rows: Rows, column: int, marked: bool) -> Iterator[str]:
    ended = False
    for number, fields in rows:
        parts = []
        tag = fields[column]
        for part in () if tag == OUTSIDE else tag.split(JOINER) if column == -2 else [tag]:
            match = _marked(part)
            try:
                if marked and not match:
                    raise SpeechnerError(f"the label {part!r} lacks the B- or I- that others have")
                place, label = (match["place"], match["label"]) if match else ("I", part)
                parts.append(f"{'B' if ended or place in 'BSU' else 'I'}-{as_label(label)}")
            except SpeechnerError as error:
                raise SpeechnerError(f"line {number}: {error}") from error
            ended = place in "ESLU"
        yield JOINER.join(parts) or OUTSIDE
