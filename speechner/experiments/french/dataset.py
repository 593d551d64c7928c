"""Putting together the French training set: our sentences, our labels on outside text, and WiNER's."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance, read_manifest
from speechner.experiments.french.completion import completed, read_gazetteer
from speechner.experiments.french.sources import SOURCES, find
from speechner.experiments.french.standoff import read_standoff, sentence_key, with_labels
from speechner.storage.locations import bundled

log = logging.getLogger(__name__)

FOLDER = bundled("recipes") / "french"
_DIVISIONS = {"communes.csv": "loc.adm.town", "departements.csv": "loc.adm.reg", "regions.csv": "loc.adm.reg"}


def own_sentences() -> list[Utterance]:
    return [line for path in sorted((FOLDER / "sentences").glob("*.jsonl")) for line in read_manifest(path)]


def outside_sentences(folder_of: Callable[[str], Path]) -> tuple[list[Utterance], list[Utterance]]:
    """The sentences with full trees, and the rest of WiNER, with partial ones."""
    gazetteer = _gazetteer(folder_of("countries"), folder_of("insee-cog"))
    whole, partial = [], []
    seen: set[str] = set()

    def line(source: str, key: str, transcript: Transcript) -> Utterance:
        return Utterance(f"{source}-{key}", replace(transcript, language="fr"))

    for source, read in SOURCES.items():
        labels = read_standoff(FOLDER / "labels" / f"{source}.txt")
        for sentence in read(folder_of(source)):
            if (key := sentence_key(sentence)) in seen:
                continue
            seen.add(key)
            if key in labels:
                whole.append(line(source, key, with_labels(sentence, labels[key])))
            elif source == "winer-fr" and (roots := completed(sentence, gazetteer)):
                partial.append(line(source, key, roots))
        if missing := len(labels.keys() - seen):
            log.warning(
                "%d of the %d labelled sentences of %s are not in this copy of it",
                missing,
                len(labels),
                source,
            )
    return whole, partial


def _gazetteer(countries: Path, divisions: Path) -> dict[str, str]:
    # The source has a list per language, and a trimmed copy only the French one.
    french = next(countries.rglob("fr/country.csv"), None) or find(countries, "country.csv")
    return read_gazetteer(french, {find(divisions, name): label for name, label in _DIVISIONS.items()})
