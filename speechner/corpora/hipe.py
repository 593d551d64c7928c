"""The column files of CLEF-HIPE-2020 and HIPE-2022."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from speechner.annotation.sentences import sentence_gaps
from speechner.annotation.spans import nested, spans_of
from speechner.annotation.transcript import Transcript, Word
from speechner.corpora.manifest import Utterance
from speechner.errors import SpeechnerError
from speechner.storage.text import read_text

# Outermost first. Metonymy has columns of its own, which HIPE scores apart and which are not read.
_TREE_COLUMNS = ("NE-FINE-LIT", "NE-FINE-COMP", "NE-NESTED")
_LINE_END_HYPHEN = "¬"


def read_hipe(path: Path) -> list[Utterance]:
    """A line per sentence, cut by one rule for all releases, with the document as its speaker."""
    lines = []
    for document, rows in _documents(path):
        for rank, sentence in enumerate(_sentences(_dehyphenated(_tree(rows))), 1):
            lines.append(Utterance(f"{document}-{rank}", sentence, speaker=document))
    if not lines:
        raise SpeechnerError(f"{path} holds no token")
    return lines


def _documents(path: Path) -> Iterator[tuple[str, list[dict[str, str]]]]:
    name, header = path.stem, None
    rows: list[dict[str, str]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        fields = [field.strip() for field in line.strip().split("\t")]
        # `#` is a token too, so a comment is known by its lack of tabs.
        if len(fields) == 1 and (not fields[0] or line.startswith("#")):
            key, _, value = line.partition("=")
            if key.strip().endswith("document_id"):
                yield name, rows
                name, rows = value.strip(), []
        elif header is None:
            header = [name.upper() for name in fields]
            if missing := [column for column in ("TOKEN", *_TREE_COLUMNS) if column not in header]:
                raise SpeechnerError(f"{path}, line {number}: HIPE's header should name {', '.join(missing)}")
        elif len(fields) != len(header):
            raise SpeechnerError(
                f"{path}, line {number}: {len(fields)} columns, where the header has {len(header)}"
            )
        elif [name.upper() for name in fields] != header:
            rows.append(dict(zip(header, fields, strict=True)))
    yield name, rows


def _tree(rows: Sequence[dict[str, str]]) -> Transcript:
    """The lower columns count only inside a root, and end with it at the latest."""
    roots, *lower = (
        spans_of([row[column].replace("-comp.", "-") for row in rows]) for column in _TREE_COLUMNS
    )
    ends = {index: root.stop for root in roots for index in range(root.first, root.stop)}
    inside = (
        replace(span, stop=min(span.stop, ends[span.first]))
        for spans in lower
        for span in spans
        if span.first in ends
    )
    glued = [False, *("NoSpaceAfter" in row.get("MISC", "") for row in rows)]
    # Release 0.9 writes a quotation mark as CSV does.
    words = (Word(row["TOKEN"].replace('""""', '"'), glued=glued[index]) for index, row in enumerate(rows))
    return replace(nested(Transcript(tuple(words), language="fr"), [*roots, *inside]), repairs=0)


def _sentences(document: Transcript) -> Iterator[Transcript]:
    """Cut only after a long lower-case word, so that the cuts tell a tagger next to nothing of the trees."""
    tokens = document.tokens
    gaps = (gap for gap in sentence_gaps(document) if len(tokens[gap - 2]) > 3 and tokens[gap - 2].islower())
    return (document.sliced(first, stop) for first, stop in pairwise([0, *gaps, len(tokens)]) if first < stop)


def _dehyphenated(transcript: Transcript) -> Transcript:
    """Words cut at the end of a printed line are joined, unless an entity starts or ends at the cut."""
    bounds = {gap for entity, _ in transcript.nodes() for gap in entity.span}
    tokens = transcript.tokens
    joined = {
        gap
        for index in range(1, len(tokens) - 1)
        if tokens[index] == _LINE_END_HYPHEN and not bounds & {index, index + 1}
        for gap in (index, index + 1)
    }
    gaps = [gap for gap in range(len(tokens) + 1) if gap not in joined]
    words = [
        Word(
            "".join(token for token in tokens[first:stop] if token != _LINE_END_HYPHEN) or _LINE_END_HYPHEN,
            glued=transcript.words[first].glued,
        )
        for first, stop in pairwise(gaps)
    ]
    starts = (index not in joined for index in range(len(tokens)))
    return transcript.rewritten(words, list(accumulate(starts, initial=0)))
