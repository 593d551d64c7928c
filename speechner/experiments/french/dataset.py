"""Putting together the training set: our sentences, our labels on outside text, and WiNER's."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance, read_manifest
from speechner.experiments.french.completion import completed, read_gazetteer
from speechner.experiments.french.sources import BILINGUAL_SOURCES, SOURCES, Source, find
from speechner.experiments.french.standoff import read_standoff, sentence_key, with_labels
from speechner.storage.locations import bundled

log = logging.getLogger(__name__)

FOLDER = bundled("recipes") / "french"
# What the second round adds: English, real French speech, and more calls and interviews.
BILINGUAL = FOLDER / "bilingual"
_DIVISIONS = {"communes.csv": "loc.adm.town", "departements.csv": "loc.adm.reg", "regions.csv": "loc.adm.reg"}


def own_documents(folder: Path = FOLDER) -> dict[str, list[Utterance]]:
    return {path.stem: read_manifest(path) for path in sorted((folder / "sentences").glob("*.jsonl"))}


def own_sentences(folder: Path = FOLDER) -> list[Utterance]:
    return [line for lines in own_documents(folder).values() for line in lines]


def labelled_sentences(source: str, folder: Path) -> list[Utterance]:
    """The sentences of one source that have full trees."""
    return _split_source(source, folder, set())[0]


def outside_sentences(folder_of: Callable[[str], Path]) -> tuple[list[Utterance], list[Utterance]]:
    """The sentences with full trees, and the rest of WiNER, with partial ones."""
    gazetteer = _gazetteer(folder_of("countries"), folder_of("insee-cog"))
    whole: list[Utterance] = []
    partial: list[Utterance] = []
    seen: set[str] = set()
    for source in SOURCES:
        labelled, rest = _split_source(source, folder_of(source), seen, keep_rest=source == "winer-fr")
        whole += labelled
        partial += (
            _line(source, key, roots) for key, item in rest.items() if (roots := completed(item, gazetteer))
        )
    return whole, partial


def bilingual_sentences(folder_of: Callable[[str], Path]) -> list[Utterance]:
    """All that the second round adds, our own sentences first."""
    lines = own_sentences(BILINGUAL)
    seen = {sentence_key(line.transcript) for line in lines}
    for name, source in BILINGUAL_SOURCES.items():
        lines += _split_source(name, folder_of(source.folder), seen)[0]
    return lines


def _line(source: str, key: str, transcript: Transcript, language: str = "fr") -> Utterance:
    return Utterance(f"{source}-{key}", replace(transcript, language=language))


def _split_source(
    source: str, folder: Path, seen: set[str], keep_rest: bool = False
) -> tuple[list[Utterance], dict[str, Transcript]]:
    """The labelled sentences not yet `seen`, and the others by key."""
    _, language, sentences = BILINGUAL_SOURCES.get(source) or Source(source, "fr", SOURCES[source])
    labels = read_standoff((FOLDER if source in SOURCES else BILINGUAL) / "labels" / f"{source}.txt")
    labelled, rest = [], {}
    for sentence in sentences(folder):
        if (key := sentence_key(sentence)) in seen:
            continue
        seen.add(key)
        if key in labels:
            labelled.append(_line(source, key, with_labels(sentence, labels[key]), language))
        elif keep_rest:
            rest[key] = sentence
    if missing := len(labels.keys() - seen):
        log.warning(
            "%d of the %d labelled sentences of %s are not in this copy of it", missing, len(labels), source
        )
    return labelled, rest


def _gazetteer(countries: Path, divisions: Path) -> dict[str, str]:
    # The source has a list per language, and a trimmed copy only the French one.
    french = next(countries.rglob("fr/country.csv"), None) or find(countries, "country.csv")
    return read_gazetteer(french, {find(divisions, name): label for name, label in _DIVISIONS.items()})
