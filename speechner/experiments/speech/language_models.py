"""Stage 4: n-gram models of words for the recogniser, and of words and tags for the end-to-end systems."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from speechner.annotation.targets import Level
from speechner.corpora.broadcast.leaks import HeldOutText
from speechner.experiments.experiment import Experiment, corpus_of, folder_state
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import SpeechSettings
from speechner.lm.estimation import estimate
from speechner.lm.interpolation import interpolate
from speechner.lm.large_texts import check_memory, min_counts_to_mix, words_in
from speechner.lm.presets import load_preset
from speechner.lm.sentences import read_sentences, to_sentence
from speechner.storage.atomic import write_json

log = logging.getLogger(__name__)

LM_WEIGHTS = "lm/weights.json"


def lm_file(level: Level, name: str) -> str:
    return f"lm/{level}-{name}.arpa"


def lm_stage(experiment: Experiment, settings: SpeechSettings, language: str) -> Stage:
    models: list[tuple[Level, str]] = [
        ("words", settings.lms[-1]),
        *(("full", name) for name in settings.lms),
    ]
    orders = [load_preset(name).order for name in settings.lms]
    if settings.kaldi.train:
        models += [("words", name) for name in settings.kaldi.lms if name != settings.lms[-1]]
        orders += [load_preset(name).order for name in settings.kaldi.lms]
    texts = [folder_state(path) for path in settings.lm_text]
    run = partial(_estimate, experiment, settings, language, models)
    outputs = [LM_WEIGHTS, *(lm_file(*model) for model in models)]
    check = partial(check_memory, words_in(settings.lm_text), "auto")
    return Stage(4, "LMs", run, outputs, [0], [orders, texts], check=check)


def _estimate(
    experiment: Experiment, settings: SpeechSettings, language: str, models: list[tuple[Level, str]], _: Path
) -> None:
    dev = [line.transcript for line in experiment.read_split("dev")]
    test = (line.transcript for line in experiment.read_split("test"))
    held_out = HeldOutText([*dev, *test] if settings.lm_text else [])
    corpora = {
        level: dict.fromkeys(map(corpus_of, experiment.training_lines(trees=level != "words")))
        for level in dict(models)
    }

    def transcribed(corpus: str, level: Level) -> Iterator[list[str]]:
        lines = experiment.training_lines(trees=level != "words")
        return (to_sentence(line.transcript, level, language) for line in lines if corpus_of(line) == corpus)

    def written(path: Path) -> Iterator[list[str]]:
        sentences = read_sentences(path, "words", language, experiment.jobs)
        return (words for words in sentences if not held_out.is_in_line(words))

    rows = []
    for level, name in models:
        texts = {corpus: transcribed(corpus, level) for corpus in corpora[level]}
        # Text with no trees would teach the end-to-end model's search that names come without tags.
        texts |= {str(path): written(path) for path in settings.lm_text if level == "words"}
        preset, output = load_preset(name), experiment.workdir / lm_file(level, name)
        if len(texts) == 1:
            estimate(next(iter(texts.values())), preset.order, output, estimator=preset.estimator)
            continue
        weights = interpolate(
            texts,
            [to_sentence(item, level, language) for item in dev],
            preset.order,
            output,
            min_counts=min_counts_to_mix(settings.lm_text) if level == "words" else None,
            estimator=preset.estimator,
        )
        log.info("%s: %s", output.stem, ", ".join(f"{text} {weight:.2f}" for text, weight in weights.items()))
        rows += [
            {"model": output.stem, "text": text, "weight": 100 * weight} for text, weight in weights.items()
        ]
    write_json(experiment.workdir / LM_WEIGHTS, rows)
