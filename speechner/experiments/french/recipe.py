"""The stages of the `french` recipe. It has no audio, so only those numbered 0, 4, 5 and 7.

The tagger is trained in two rounds: on the first French set, then on that and the bilingual set together.
"""

from collections.abc import Sequence
from pathlib import Path

from pydantic import DirectoryPath, Field, PositiveInt

from speechner.annotation.transcript import Transcript
from speechner.corpora.manifest import Utterance, transcripts_of
from speechner.corpora.splits import hold_out
from speechner.errors import SpeechnerError
from speechner.experiments.experiment import MANIFESTS, Experiment, as_extra, corpus_of
from speechner.experiments.french.dataset import (
    BILINGUAL,
    FOLDER,
    bilingual_sentences,
    outside_sentences,
    own_sentences,
)
from speechner.experiments.french.dev_sets import dev_set_rows, tagged_row
from speechner.experiments.results import RESULTS, write_results
from speechner.experiments.runner import Stage
from speechner.settings import Settings, validated
from speechner.storage.archives import fetch_archive
from speechner.storage.atomic import write_bytes
from speechner.storage.digests import digest_of_files
from speechner.tagging.catalogue import TaggerSettings, load_tagger, train_tagger
from speechner.tagging.transformer.settings import TransformerSettings, TransformerTraining
from speechner.tagging.transformer.styles import as_spoken, as_written
from speechner.tagging.transformer.tagger import TransformerTagger
from speechner.training.loop import CURVES
from speechner.training.settings import defining_settings

_TAGGER = "3pass-transformer"
_MODEL = f"models/{_TAGGER}"
_FIRST_ROUND = "models/first-round"
_ADDED = "bilingual"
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
    # The first round trains the network of `transformer` in this way, and with no dropout.
    first_round: TransformerTraining = TransformerTraining()
    # A tagger that stands for the first round, which is then skipped.
    init: DirectoryPath | None = None
    # How often an epoch of the second round shows each line that this round adds.
    repeats: PositiveInt = 1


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

    def split(lines: list[Utterance]) -> tuple[list[Utterance], ...]:
        train, held = hold_out(lines, 2 * settings.held_out_share)
        return train, *hold_out(held, 0.5, seed=1)

    def prepare(checkpoints: Path) -> None:
        whole, partial = outside_sentences(folder_of)
        # Each set is split alone, so that the second round's test lines are new to the first round too.
        first = split([*own_sentences(), *whole])
        added = split(list(as_extra(bilingual_sentences(folder_of), _ADDED, has_trees=True)))
        experiment.write_splits([*first[0], *partial, *added[0]], first[1] + added[1], first[2] + added[2])

    def train(checkpoints: Path, output: str, chosen: TransformerSettings, init: Path | None) -> None:
        def lines(name: str, repeats: int) -> list[Transcript]:
            return _repeating_added(experiment.read_split(name), repeats if init else 0)

        tagger = train_tagger(
            _TAGGER,
            lines("train", settings.repeats),
            lines("dev", 1),
            TaggerSettings(transformer=chosen),
            checkpoints,
            device=experiment.device,
            init=init,
        )
        if init and isinstance(tagger, TransformerTagger):
            tagger.description["rules"] = True
        tagger.save(workdir / output)
        write_bytes(workdir / "curves" / f"{Path(output).name}.json", (checkpoints / CURVES).read_bytes())

    first_settings = settings.transformer.model_copy(
        update={"dropout": 0.0, "training": settings.first_round}
    )

    def first_round(checkpoints: Path) -> None:
        if settings.init:
            load_tagger(settings.init, "cpu").save(workdir / _FIRST_ROUND)
        else:
            train(checkpoints, _FIRST_ROUND, first_settings, None)

    def second_round(checkpoints: Path) -> None:
        train(checkpoints, _MODEL, settings.transformer, workdir / _FIRST_ROUND)

    def score(checkpoints: Path) -> None:
        tagger, test = load_tagger(workdir / _MODEL, experiment.device), experiment.read_split("test")
        systems = []
        for name, language in ((_TAGGER, "fr"), (f"{_TAGGER}, English", "en")):
            lines = transcripts_of([line for line in test if line.transcript.language == language])
            systems.append(tagged_row(name, tagger, lines, as_written))
            systems.append(tagged_row(f"{name}, spoken form", tagger, lines, as_spoken))
        tables = {"systems": systems, "dev_sets": dev_set_rows(tagger, corpus) if corpus else []}
        write_results(experiment, settings, settings.transformer.training.seed, _NOTE, tables)

    labelled = [digest_of_files(path) for path in (FOLDER / "sentences", FOLDER / "labels", BILINGUAL)]
    sources = experiment.corpus_state() or settings.sources
    first = digest_of_files(settings.init) if settings.init else defining_settings(first_settings)
    second = [defining_settings(settings.transformer), settings.repeats]
    return [
        Stage(0, "prepare", prepare, MANIFESTS, depends_on=[sources, labelled, settings.held_out_share]),
        Stage(4, "first round", first_round, [_FIRST_ROUND], [0], first),
        Stage(5, "text taggers", second_round, [_MODEL], [0, 4], second),
        Stage(7, "score", score, RESULTS, [0, 5], sources),
    ]


def _repeating_added(lines: Sequence[Utterance], repeats: int) -> list[Transcript]:
    return [line.transcript for line in lines for _ in range(repeats if corpus_of(line) == _ADDED else 1)]
