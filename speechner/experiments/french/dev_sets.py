"""Scoring a French tagger on outside text that it never trains on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from speechner.annotation.transcript import Transcript
from speechner.corpora.brat import read_brat
from speechner.corpora.manifest import read_manifest
from speechner.experiments.results import row
from speechner.scoring.campaigns.overlap import overlap_f1
from speechner.scoring.report import Level, score_corpus
from speechner.tagging.tagger import Tagger
from speechner.tagging.transformer.styles import Style, as_spoken, as_written, lower_case


def tagged_row(
    name: str, tagger: Tagger, lines: Mapping[str, Transcript], style: Style, level: Level = "full"
) -> dict[str, Any]:
    references = {key: style(line) for key, line in lines.items()}
    found = dict(zip(references, tagger.tag(list(references.values())), strict=True))
    score = score_corpus(references, found, level=level)
    return row(name, score, words=False) | {"overlap_f1": overlap_f1(references, found)}


def dev_set_rows(tagger: Tagger, corpus: Path) -> list[dict[str, Any]]:
    """On `fenec` and on the transcripts of `commonvoice-fr`, for those that are under `corpus`."""
    rows = []
    documents = sorted(corpus.glob("fenec/*.ann"))
    fenec = {
        f"{path.stem}-{rank}": line
        for path in documents
        for rank, line in enumerate(read_brat(path.with_suffix(".txt")))
    }
    if fenec:
        for name, style in (
            ("as written", as_written),
            ("lower case", lower_case),
            ("spoken form", as_spoken),
        ):
            rows.append(tagged_row(f"fenec, types, {name}", tagger, fenec, style, "types"))
    if (manifest := corpus / "commonvoice-fr" / "manifest.jsonl").is_file():
        lines = {utterance.id: utterance.transcript for utterance in read_manifest(manifest)}
        for name, style in (("as written", as_written), ("spoken form", as_spoken)):
            rows.append(tagged_row(f"commonvoice-fr, full trees, {name}", tagger, lines, style))
    return rows
