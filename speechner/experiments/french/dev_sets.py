"""Scoring a tagger on outside text that it never trains on."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from speechner.annotation.transcript import Transcript
from speechner.corpora.brat import read_brat
from speechner.corpora.manifest import read_manifest, transcripts_of
from speechner.experiments.results import row
from speechner.scoring.campaigns.overlap import overlap_f1
from speechner.scoring.report import Level, score_corpus
from speechner.tagging.tagger import Tagger
from speechner.tagging.transformer.possessives import split_possessives
from speechner.tagging.transformer.styles import Style, as_spoken, as_written, lower_case

_STYLES = {"as written": as_written, "lower case": lower_case, "spoken form": as_spoken}


class DevSet(NamedTuple):
    name: str
    lines: dict[str, Transcript]
    level: Level


def tagged(tagger: Tagger, lines: Mapping[str, Transcript]) -> dict[str, Transcript]:
    return dict(zip(lines, tagger.tag(list(lines.values())), strict=True))


def scored_row(
    name: str, references: Mapping[str, Transcript], found: Mapping[str, Transcript], level: Level
) -> dict[str, Any]:
    alike = ({key: split_possessives(line) for key, line in side.items()} for side in (references, found))
    score = score_corpus(references, found, level=level)
    return row(name, score, words=False) | {"overlap_f1": overlap_f1(next(alike), next(alike))}


def tagged_row(
    name: str, tagger: Tagger, lines: Mapping[str, Transcript], style: Style, level: Level = "full"
) -> dict[str, Any]:
    references = _restyled(lines, style)
    return scored_row(name, references, tagged(tagger, references), level)


def dev_sets(corpus: Path) -> Iterator[DevSet]:
    """`fenec` and the transcripts of Common Voice in several styles, for those that are under `corpus`."""
    fenec = {
        f"{path.stem}-{rank}": line
        for path in sorted(corpus.glob("fenec/*.ann"))
        for rank, line in enumerate(read_brat(path.with_suffix(".txt")))
    }
    if fenec:
        for name, style in _STYLES.items():
            yield DevSet(f"fenec, types, {name}", _restyled(fenec, style), "types")
    for folder in ("commonvoice-fr", "commonvoice-en"):
        if (manifest := corpus / folder / "manifest.jsonl").is_file():
            lines = transcripts_of(read_manifest(manifest))
            for name in ("as written", "spoken form"):
                yield DevSet(f"{folder}, full trees, {name}", _restyled(lines, _STYLES[name]), "full")


def dev_set_rows(tagger: Tagger, corpus: Path) -> list[dict[str, Any]]:
    return [tagged_row(name, tagger, lines, as_written, level) for name, lines, level in dev_sets(corpus)]


def _restyled(lines: Mapping[str, Transcript], style: Style) -> dict[str, Transcript]:
    return {key: style(line) for key, line in lines.items()}
