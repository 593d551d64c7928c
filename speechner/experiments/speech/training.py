"""Stages 1 to 3: the acoustic model learns words, then types, then full trees."""

import logging
from functools import partial
from pathlib import Path

from speechner.acoustic import workers
from speechner.acoustic.loop import CURVES
from speechner.acoustic.model import AcousticModel
from speechner.acoustic.settings import defining_settings
from speechner.acoustic.training import train_acoustic
from speechner.annotation.targets import Level
from speechner.experiments.experiment import Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import Phase, SpeechSettings
from speechner.storage.atomic import write_bytes

log = logging.getLogger(__name__)

# What each phase learns, and the phase that it starts from.
_PHASES: dict[Phase, tuple[Level, Phase | None]] = {
    "asr": ("words", None),
    "types": ("types", "asr"),
    "curriculum": ("full", "types"),
    "direct": ("full", "asr"),
}


def training_stages(experiment: Experiment, settings: SpeechSettings) -> list[Stage]:
    def stage(number: int, name: str, *phases: Phase) -> Stage:
        def run(checkpoints: Path) -> None:
            for phase in phases:
                _train(experiment, settings, phase, checkpoints / phase)

        outputs = [f"acoustic/{phase}" for phase in phases]
        defining = [defining_settings(settings.of_phase(phase)) for phase in phases]
        return Stage(number, name, run, outputs, range(number), defining, shared=True)

    return [
        stage(1, "ASR", "asr"),
        stage(2, "NER types", "types"),
        stage(3, "NER full", "curriculum", "direct"),
    ]


def _train(experiment: Experiment, settings: SpeechSettings, phase: Phase, checkpoints: Path) -> None:
    level, parent = _PHASES[phase]
    workdir = experiment.workdir
    log.info("%s: learning %s%s", phase, level, f", from the {parent} model" if parent else "")
    model = train_acoustic(
        experiment.training_lines(audio=True, trees=level != "words"),
        experiment.read_split("dev"),
        settings.of_phase(phase),
        checkpoints,
        level=level,
        init=AcousticModel.load(workdir / f"acoustic/{parent}") if parent else None,
        device=experiment.device,
    )
    workers.by_leader(partial(model.save, workdir / f"acoustic/{phase}"))
    workers.by_leader(
        lambda: write_bytes(workdir / f"curves/{phase}.json", (checkpoints / CURVES).read_bytes())
    )
