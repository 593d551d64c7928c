"""The stages of the `synthetic` recipe."""

import logging
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from speechner.corpora.broadcast.leaks import HeldOutText
from speechner.corpora.manifest import Utterance
from speechner.errors import UsageError
from speechner.experiments.etape.preparation import prepare_shows
from speechner.experiments.etape.settings import EtapeSettings
from speechner.experiments.experiment import SHOW_FILES, Experiment
from speechner.experiments.french.dataset import FOLDER, labelled_sentences, own_documents
from speechner.experiments.french.sources import SOURCES
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import speech_settings
from speechner.experiments.speech.stages import speech_stages
from speechner.experiments.synthetic.speaking import find_espeak, write_show
from speechner.languages.spoken import spoken_form
from speechner.progress import progress_bar
from speechner.storage.atomic import atomic_folder
from speechner.storage.digests import digest_of, digest_of_files

log = logging.getLogger(__name__)

_NOTE = (
    "The speech is synthetic, from espeak-ng, and the trees are model-labelled: these figures say nothing of "
    "real speech. The test shows come from a held-out document, in voices that training never hears."
)
_REAL_SPEECH = "commonvoice-fr"
_SHOW_SENTENCES = 100
_MAX_WORDS = 40
_SAYABLE = re.compile("[a-zàâçéèêëîïôùûüÿœ' ]+")
# The transcription conventions would read these as noises, comments and marks.
_MARKS = frozenset("()[]{}<>*^_\\")

Split = Literal["train", "dev", "test"]


class SyntheticSettings(EtapeSettings):
    # The shipped documents that are held out, and espeak-ng's voice variants for each split.
    documents: dict[Literal["dev", "test"], tuple[str, ...]]
    voices: dict[Split, tuple[str, ...]]
    # At most this many sentences in a split. The shipped ones are taken first.
    sentences: dict[Split, PositiveInt] = Field(default_factory=dict)


def sayable(lines: list[Utterance]) -> Iterator[Utterance]:
    for line in lines:
        transcript = line.transcript.keeping_words([word.text not in _MARKS for word in line.words])
        spoken = spoken_form(transcript, "fr")
        if len(spoken.words) <= _MAX_WORDS and _SAYABLE.fullmatch(spoken.text):
            yield replace(line, transcript=transcript)


def _sentences(settings: SyntheticSettings, corpus: Path | None) -> dict[Split, list[Utterance]]:
    documents = own_documents()
    splits: dict[Split, list[Utterance]] = {}
    for split, names in settings.documents.items():
        if not names or not documents.keys() >= set(names):
            raise UsageError(f"documents.{split}: choose among {', '.join(documents)}")
        splits[split] = list(sayable([line for name in names for line in documents.pop(name)]))
    held_out = HeldOutText(line.transcript for lines in splits.values() for line in lines)
    own = [line for lines in documents.values() for line in lines]
    folders = {source: next(corpus.rglob(f"{source}/"), None) for source in SOURCES} if corpus else {}
    outside = [
        line for source, folder in folders.items() if folder for line in labelled_sentences(source, folder)
    ]
    shuffled = [
        line for lines in (own, outside) for line in sorted(lines, key=lambda line: digest_of([line.id]))
    ]
    splits["train"] = [line for line in sayable(shuffled) if not held_out.holds(line.transcript)]
    return {split: lines[: settings.sentences.get(split)] for split, lines in splits.items()}


def stages(experiment: Experiment) -> list[Stage]:
    settings, corpus = speech_settings(SyntheticSettings, experiment.layers), experiment.corpus
    shows = experiment.workdir / "shows"

    def prepare(checkpoints: Path) -> None:
        find_espeak()
        splits = _sentences(settings, corpus)
        log.info("speaking %d sentences", sum(map(len, splits.values())))
        with atomic_folder(shows) as folder, ThreadPoolExecutor(experiment.jobs) as pool:
            jobs = [
                (
                    folder / split,
                    f"{split}_{rank:03}",
                    lines[first : first + _SHOW_SENTENCES],
                    settings.voices[split],
                )
                for split, lines in splits.items()
                for rank, first in enumerate(range(0, len(lines), _SHOW_SENTENCES), 1)
            ]
            with progress_bar("speaking", len(jobs)) as advance:
                for _ in pool.map(write_show, *zip(*jobs, strict=True)):
                    advance(1)
        prepare_shows(experiment, settings, shows)

    labelled = [digest_of_files(FOLDER / name) for name in ("sentences", "labels")]
    chosen = settings.model_dump(include={"documents", "voices", "sentences", "extra", "skip"})
    defining = [experiment.corpus_state(), labelled, chosen]
    real_speech = corpus and corpus / _REAL_SPEECH / "manifest.jsonl"
    return [
        Stage(0, "prepare", prepare, SHOW_FILES, depends_on=defining, other_outputs=[shows.name]),
        *speech_stages(
            experiment,
            settings,
            "fr",
            _NOTE,
            {_REAL_SPEECH: real_speech} if real_speech and real_speech.is_file() else {},
        ),
    ]
