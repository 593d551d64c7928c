"""The stages of the `french` recipe. It has no audio, so only those numbered 0, 5 and 7."""

from pathlib import Path

from pydantic import Field

from speechner.corpora.manifest import transcripts_of
from speechner.corpora.splits import hold_out
from speechner.errors import SpeechnerError
from speechner.experiments.experiment import MANIFESTS, Experiment
from speechner.experiments.french.dataset import FOLDER, outside_sentences, own_sentences
from speechner.experiments.french.dev_sets import dev_set_rows, tagged_row
from speechner.experiments.results import RESULTS, write_results
from speechner.experiments.runner import Stage
from speechner.settings import Settings, validated
from speechner.storage.archives import fetch_archive
from speechner.storage.atomic import write_bytes
from speechner.storage.digests import digest_of_files
from speechner.tagging.catalogue import TaggerSettings, load_tagger, train_tagger
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.styles import as_spoken, as_written
from speechner.training.loop import CURVES
from speechner.training.settings import defining_settings

_TAGGER = "3pass-transformer"
_MODEL = f"models/{_TAGGER}"
_NOTE = (
    "The test split is held out from the model-labelled sentences. FENEC's labels are human, and those of "
    "the Common Voice transcripts are model-labelled."
)


class FrenchSettings(Settings):
    # The address of each source's archive, by the name of its folder under --corpus.
    sources: dict[str, str]
    # The share of the fully labelled sentences that goes to dev, and again to test.
    held_out_share: float = Field(default=0.025, gt=0, lt=0.5)
    transformer: TransformerSettings = TransformerSettings()


def stages(experiment: Experiment) -> list[Stage]:
    settings = validated(FrenchSettings, *experiment.layers)
    corpus, workdir = experiment.corpus, experiment.workdir

    def folder_of(source: str) -> Path:
        if corpus is None:
            return fetch_archive(source, settings.sources[source])
        for folder in sorted(corpus.rglob(f"{source}/")):
            return folder
        raise SpeechnerError(
            f"{corpus} has no folder {source}; unpack {settings.sources[source]} there under that name"
        )

    def prepare(checkpoints: Path) -> None:
        whole, partial = outside_sentences(folder_of)
        train, held = hold_out([*own_sentences(), *whole], 2 * settings.held_out_share)
        experiment.write_splits([*train, *partial], *hold_out(held, 0.5, seed=1))

    def train(checkpoints: Path) -> None:
        splits = ([line.transcript for line in experiment.read_split(name)] for name in ("train", "dev"))
        chosen = TaggerSettings(transformer=settings.transformer)
        train_tagger(_TAGGER, next(splits), next(splits), chosen, checkpoints, device=experiment.device).save(
            workdir / _MODEL
        )
        write_bytes(workdir / "curves" / f"{_TAGGER}.json", (checkpoints / CURVES).read_bytes())

    def score(checkpoints: Path) -> None:
        tagger = load_tagger(workdir / _MODEL, experiment.device)
        test = transcripts_of(experiment.read_split("test"))
        systems = [
            tagged_row(_TAGGER, tagger, test, as_written),
            tagged_row(f"{_TAGGER}, spoken form", tagger, test, as_spoken),
        ]
        tables = {"systems": systems, "dev_sets": dev_set_rows(tagger, corpus) if corpus else []}
        write_results(experiment, settings, settings.transformer.training.seed, _NOTE, tables)

    labelled = [digest_of_files(FOLDER / name) for name in ("sentences", "labels")]
    sources = experiment.corpus_state() or settings.sources
    return [
        Stage(0, "prepare", prepare, MANIFESTS, depends_on=[sources, labelled, settings.held_out_share]),
        Stage(5, "text taggers", train, [_MODEL], [0], defining_settings(settings.transformer)),
        Stage(7, "score", score, RESULTS, [0, 5], sources),
    ]
