"""Stage 0: the labelled sentences, their copies, the text that the tagger labels, and the speech."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from speechner.annotation.quaero import IDENTIFIERS
from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance, read_manifest, write_manifest
from speechner.corpora.splits import hold_out
from speechner.errors import UsageError
from speechner.experiments.end_to_end.labelling import labelled
from speechner.experiments.end_to_end.settings import DataSettings, Split
from speechner.experiments.end_to_end.speech import with_speech
from speechner.experiments.end_to_end.texts import PARLIAMENT, PLAIN_SOURCES, letters_of, plain_sentences
from speechner.experiments.end_to_end.variants import Names, in_pairs, town_names
from speechner.experiments.experiment import EXTRA_MANIFEST, Experiment
from speechner.experiments.french.dataset import BILINGUAL, FOLDER, labelled_sentences, own_sentences
from speechner.experiments.french.sources import SOURCES
from speechner.experiments.synthetic.speaking import find_espeak
from speechner.settings import read_toml
from speechner.storage.archives import fetch_archive
from speechner.storage.digests import digest_of

log = logging.getLogger(__name__)

LANGUAGE = "fr"
SPEECH = "speech"
_TOWNS = "insee-cog"
# Where the corpus holds these sets of real speech, no sentence of theirs is trained on.
_BARRED_SETS = ("commonvoice-fr", "fleurs-fr")


def check_sources(settings: DataSettings) -> None:
    if unknown := settings.plain_sources.keys() - PLAIN_SOURCES.keys():
        raise UsageError(
            f"data.plain_sources: no source {min(unknown)}; choose from {', '.join(PLAIN_SOURCES)}"
        )


def prepare(experiment: Experiment, settings: DataSettings) -> None:
    find_espeak()
    folders, workdir = _folders(experiment.corpus), experiment.workdir
    manifests = (
        path for name in _BARRED_SETS for path in _under(experiment.corpus, f"{name}/manifest.jsonl")
    )
    barred = {letters_of(line.transcript) for path in manifests for line in read_manifest(path)}
    whole = _labelled(folders, barred)[: settings.labelled_sentences]
    barred |= {letters_of(line.transcript) for line in whole}
    train, held = hold_out(whole, 2 * settings.held_out_share)
    splits: dict[Split, list[Utterance]] = {"train": train}
    splits["dev"], splits["test"] = hold_out(held, 0.5, seed=1)
    sources = {
        name: folders[name] for name, most in settings.plain_sources.items() if most and name in folders
    }
    plain = plain_sentences(sources, settings.plain_sources, barred)
    tagged = labelled(plain, workdir / "training" / "labels", experiment.device)
    log.info("the tagger labelled %d sentences", len(tagged))
    trees = [line.transcript for line in train]
    names = Names(chain(trees, tagged.values()), town_names(folders[_TOWNS]) if _TOWNS in folders else [])
    extra = chain(_copies(trees, names, settings.swapped_copies), _weighted(tagged, settings.plain_weights))
    write_manifest(workdir / EXTRA_MANIFEST, extra, detailed=False)
    experiment.write_splits(
        *(
            with_speech(
                lines, settings.hours[split], settings.voices[split], workdir / SPEECH, experiment.jobs
            )
            for split, lines in splits.items()
        )
    )


def _under(corpus: Path | None, pattern: str) -> list[Path]:
    return sorted(corpus.rglob(pattern))[:1] if corpus else []


def _folders(corpus: Path | None) -> dict[str, Path]:
    """Each source's folder. With no corpus, they are those that the `french` recipe downloads."""
    names = [*PLAIN_SOURCES, _TOWNS]
    if corpus is None:
        addresses = read_toml(FOLDER / "settings.toml")["sources"]
        folders = {name: fetch_archive(name, addresses[name]) for name in names if name in addresses}
    else:
        folders = {name: folder for name in names for folder in _under(corpus, f"{name}/")}
    if missing := [name for name in names if name not in folders]:
        log.warning("these sources are left out, since no --corpus holds them: %s", ", ".join(missing))
    return folders


def _labelled(folders: Mapping[str, Path], barred: set[str]) -> list[Utterance]:
    """The distinct model-labelled sentences, shuffled."""
    outside = (
        line for name in SOURCES if name in folders for line in labelled_sentences(name, folders[name])
    )
    distinct = {
        letters_of(line.transcript): replace(line, transcript=line.transcript.keeping(_is_learned))
        for line in chain(outside, own_sentences(), _second_round(folders))
    }
    kept = (
        replace(line.in_language(LANGUAGE), speaker=None)
        for key, line in distinct.items()
        if key not in barred
    )
    return sorted(kept, key=lambda line: digest_of(["order", line.id]))


def _second_round(folders: Mapping[str, Path]) -> Iterator[Utterance]:
    """The French part of what the bilingual tagger adds."""
    yield from (line for line in own_sentences(BILINGUAL) if line.language == LANGUAGE)
    if PARLIAMENT in folders:
        yield from labelled_sentences(f"{PARLIAMENT}-{LANGUAGE}", folders[PARLIAMENT])


def _is_learned(label: str) -> bool:
    """Identifiers are left to the rules, since the tagger's labels on the plain text have few."""
    return label not in IDENTIFIERS


def _copies(trees: Sequence[Transcript], names: Names, count: int) -> Iterator[Utterance]:
    for copy in range(count):
        random = np.random.default_rng(copy)
        swapped = (names.swapped(tree, random) for tree in trees)
        for rank, tree in enumerate(in_pairs(swapped) if copy % 2 else swapped):
            yield Utterance(f"copy{copy}-{rank}", tree, extra={"corpus": "copies"})


def _weighted(tagged: Mapping[str, Transcript], weights: tuple[float, float]) -> Iterator[Utterance]:
    for key, tree in tagged.items():
        extra = {"corpus": "plain", "weight": weights[not tree.entities]}
        yield Utterance(key, replace(tree, language=LANGUAGE, repairs=0), extra=extra)
