"""Stages 1 to 3: the acoustic model learns words, then types, then full trees."""

import logging
from functools import partial
from pathlib import Path

from speechner import workers
from speechner.experiments.experiment import Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.side_by_side import run_side_by_side
from speechner.experiments.speech.phases import PHASES, Phase
from speechner.experiments.speech.settings import SpeechSettings
from speechner.recognisers.ctc_models import learns_from_text, load_ctc_model, train_ctc_model
from speechner.storage.atomic import write_bytes
from speechner.training.loop import CURVES
from speechner.training.settings import defining_settings

log = logging.getLogger(__name__)

FEATURES = "training/features"


def training_stages(experiment: Experiment, settings: SpeechSettings) -> list[Stage]:
    def stage(number: int, name: str, *listed: Phase) -> Stage:
        phases = [phase for phase in listed if settings.pretrained or not PHASES[phase].pretrained]

        def run(checkpoints: Path) -> None:
            jobs = {
                str(phase): partial(_train, experiment, settings, phase, checkpoints / phase)
                for phase in phases
            }
            run_side_by_side(jobs, experiment)

        outputs = [f"acoustic/{phase}" for phase in phases]
        defining = [defining_settings(settings.of_phase(phase)) for phase in phases]
        return Stage(number, name, run, outputs, range(number), defining, shared=True)

    return [
        stage(1, "ASR", "asr", "pretrained-asr"),
        stage(2, "NER types", "types", "pretrained-types"),
        stage(3, "NER full", "curriculum", "direct", "pretrained-curriculum"),
    ]


def _train(experiment: Experiment, settings: SpeechSettings, phase: Phase, checkpoints: Path) -> None:
    level, parent = PHASES[phase].level, PHASES[phase].parent
    workdir = experiment.workdir
    log.info("learning %s%s", level, f", from the {parent} model" if parent else "")
    model = train_ctc_model(
        experiment.training_lines(
            audio=not learns_from_text(settings.of_phase(phase)), trees=level != "words"
        ),
        experiment.read_split("dev"),
        settings.of_phase(phase),
        checkpoints,
        level=level,
        init=load_ctc_model(workdir / f"acoustic/{parent}") if parent else None,
        device=experiment.device,
        feature_folder=workdir / FEATURES,
    )
    workers.by_leader(partial(model.save, workdir / f"acoustic/{phase}"))
    workers.by_leader(
        lambda: write_bytes(workdir / f"curves/{phase}.json", (checkpoints / CURVES).read_bytes())
    )
