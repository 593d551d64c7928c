"""Scoring on transcripts of the European Parliament, whose human labels are flat and are not Quaero's."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from speechner.annotation.quaero import belongs_to
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import read_manifest
from speechner.scoring.campaigns.overlap import overlap_counts
from speechner.tagging.transformer.possessives import split_possessives

FAMILIES = ("pers.ind", "loc", "org")
_LABELS = {"person": "pers.ind", "organization": "org"} | dict.fromkeys(
    ("geopolitical_area", "location", "facility"), "loc"
)
# The English labels make the Union a place, and leave the Commission out.
_THE_UNION = re.compile(r"(the )?(EU|(European |EU )?(Union|Commission|Council|Parliament))", re.IGNORECASE)


def read_parliament(path: Path) -> dict[str, Transcript]:
    """Each line with its persons, places and organisations, under the labels of `FAMILIES`."""
    lines = {line.id: line.transcript.keeping(_LABELS.__contains__) for line in read_manifest(path)}
    return {
        name: split_possessives(line.with_entities(replace(e, label=_LABELS[e.label]) for e in line.entities))
        for name, line in lines.items()
    }


def parliament_counts(
    references: Mapping[str, Transcript], found: Mapping[str, Transcript]
) -> list[tuple[int, int, int]]:
    """Each line's correct, expected and predicted entities. In English the Union's bodies do not count."""
    sides = ({name: _scored(line) for name, line in side.items()} for side in (references, found))
    return overlap_counts(next(sides), next(sides), FAMILIES)


def _scored(line: Transcript) -> Transcript:
    line = line.keeping(lambda label: any(belongs_to(label, family) for family in FAMILIES))
    return line.with_entities(
        replace(root, children=())
        for root in line.entities
        if line.language != "en" or not _THE_UNION.fullmatch(line.text_of(root))
    )
