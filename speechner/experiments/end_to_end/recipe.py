"""The stages of the `end-to-end` recipe. It trains no text tagger, so it has no stage 5."""

import gzip
from dataclasses import replace
from functools import partial
from pathlib import Path

from speechner.annotation.transcript import Word
from speechner.decoding.word_frames import spoken_words
from speechner.errors import UsageError
from speechner.experiments.end_to_end.evaluation import Evaluation, lm_file
from speechner.experiments.end_to_end.labelling import tagger_state
from speechner.experiments.end_to_end.preparation import LANGUAGE, SPEECH, check_sources, prepare
from speechner.experiments.end_to_end.settings import EndToEndSettings
from speechner.experiments.experiment import EXTRA_MANIFEST, MANIFESTS, Experiment, corpus_of
from speechner.experiments.french.dataset import FOLDER
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import speech_settings
from speechner.experiments.speech.training import training_stages
from speechner.lm.arpa import write_arpa
from speechner.lm.kneser_ney import kneser_ney
from speechner.lm.presets import load_preset
from speechner.lm.words import lm_words, ordinary_words
from speechner.recognisers.ctc_models import learns_from_text
from speechner.storage.atomic import scratch_folder, write_bytes
from speechner.storage.digests import digest_of_files


def stages(experiment: Experiment) -> list[Stage]:
    settings = speech_settings(EndToEndSettings, experiment.layers)
    check_sources(settings.data)
    if not learns_from_text(settings) or settings.pretrained:
        raise UsageError("this recipe builds on Parakeet alone: set encoder.name to a Parakeet model")
    labelled = [digest_of_files(FOLDER / name) for name in ("sentences", "labels", "bilingual")]
    data = [experiment.corpus_state(), labelled, tagger_state(), settings.data.model_dump()]
    orders = {name: load_preset(name).order for name in settings.lms}
    estimate = partial(_estimate, experiment, orders, settings.lm_min_count)
    return [
        Stage(
            0,
            "prepare",
            lambda _: prepare(experiment, settings.data),
            [*MANIFESTS, EXTRA_MANIFEST],
            depends_on=data,
            other_outputs=[SPEECH],
        ),
        *training_stages(experiment, settings),
        Stage(4, "LMs", estimate, list(map(lm_file, orders)), [0], [orders, settings.lm_min_count]),
        *Evaluation(experiment, settings).stages(),
    ]


def _estimate(experiment: Experiment, orders: dict[str, int], min_count: int, _: Path) -> None:
    """The copies are left out, since they would carry every n-gram of their originals past the pruning."""
    sentences = []
    for line in experiment.training_lines():
        if corpus_of(line) != "copies":
            # Each word is read alone, as the search reads it.
            words = tuple(Word(spoken_words(word.text, LANGUAGE)) for word in line.words)
            sentences.append(ordinary_words(lm_words(replace(line.transcript, words=words))))
    for name, order in orders.items():
        model = kneser_ney(filter(None, sentences), order, min_count)
        with scratch_folder(experiment.workdir, "lm") as scratch:
            write_arpa(scratch / name, model.vocabulary, model.tables)
            write_bytes(
                experiment.workdir / lm_file(name), gzip.compress((scratch / name).read_bytes(), mtime=0)
            )
