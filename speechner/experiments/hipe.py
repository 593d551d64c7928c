"""The `hipe` recipe: the text taggers on human-labelled French trees."""

import re
from pathlib import Path

from speechner.corpora.hipe import read_hipe
from speechner.corpora.manifest import read_manifest, transcripts_of, write_manifest
from speechner.errors import SpeechnerError
from speechner.experiments.claims import tagger_claims, tested
from speechner.experiments.experiment import MANIFESTS, SPLITS, Experiment
from speechner.experiments.results import RESULTS, row, write_results
from speechner.experiments.runner import Stage
from speechner.experiments.text_taggers import TextTaggers, TextTaggerSettings, retagged
from speechner.scoring.campaigns.hipe import coarse_f1
from speechner.scoring.report import Score, score_corpus
from speechner.settings import validated
from speechner.storage.archives import fetch_archive
from speechner.tagging.catalogue import load_tagger

_NOTE = (
    "Scored on the French test set of HIPE-2020, labelled by the impresso project's annotators. SER and F1 "
    "count every node of the literal trees; strict and fuzzy F1 are HIPE's, on the coarse types."
)


class HipeSettings(TextTaggerSettings):
    # For each split, the address of an archive and the name of the file in it.
    sources: dict[str, tuple[str, str]]


def _file_of(folder: Path, split: str) -> Path:
    """The only file of the split, or else the latest French release among other corpora and languages."""
    named = [
        path
        for path in folder.rglob("[!.]*")
        if path.suffix.lower() == ".tsv" and split in re.split(r"[\W_]+", path.stem.lower())
    ]
    french = [path for path in named if re.search(rf"(hipe2020|data-v[\d.]+)-{split}-fr$", path.stem.lower())]
    if not french and len(named) != 1:
        raise SpeechnerError(f"{folder} should hold one HIPE file such as HIPE-data-v1.3-{split}-fr.tsv")
    return max(french or named, key=lambda path: re.findall(r"v[\d.]+", path.stem.lower()))


def stages(experiment: Experiment) -> list[Stage]:
    settings = validated(HipeSettings, *experiment.layers)
    workdir = experiment.workdir

    def file_of(split: str) -> Path:
        if experiment.corpus:
            return _file_of(experiment.corpus, split)
        address, name = settings.sources[split]
        for path in fetch_archive("hipe", address).rglob(name):
            return path
        raise SpeechnerError(f"{address} holds no {name}")

    def prepare(checkpoints: Path) -> None:
        experiment.write_splits(*(read_hipe(file_of(split)) for split in SPLITS))

    def decode(checkpoints: Path) -> None:
        test = experiment.read_split("test")
        for name in settings.taggers:
            tagger = load_tagger(workdir / "models" / name, experiment.device)
            write_manifest(workdir / f"decoded/{name}.jsonl", retagged(tagger, test))

    def score(checkpoints: Path) -> None:
        references = transcripts_of(experiment.read_split("test"))
        scores: dict[str, Score] = {}
        systems = []
        for name in settings.taggers:
            found = transcripts_of(read_manifest(workdir / f"decoded/{name}.jsonl"))
            scores[name] = score_corpus(references, found, normalise=False)
            coarse = coarse_f1(list(references.values()), [found[key] for key in references])
            systems.append(row(name, scores[name], words=False) | coarse)
        tables = {"systems": systems, "comparisons": tested(tagger_claims(), scores)}
        write_results(experiment, settings, settings.transformer.training.seed, _NOTE, tables)

    return [
        Stage(0, "prepare", prepare, MANIFESTS, depends_on=experiment.corpus_state() or settings.sources),
        TextTaggers(experiment, settings, "models", spoken=False).stage(),
        Stage(6, "decode", decode, [f"decoded/{name}.jsonl" for name in settings.taggers], [0, 5]),
        Stage(7, "score", score, RESULTS, [0, 6]),
    ]
