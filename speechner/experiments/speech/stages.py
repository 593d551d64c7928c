"""Stages 1 to 7: ASR, types, full trees, language models, text taggers, decoding and scoring."""

from collections.abc import Mapping
from pathlib import Path

from speechner.experiments.experiment import Experiment
from speechner.experiments.runner import Stage
from speechner.experiments.speech.decoding import Decoding
from speechner.experiments.speech.language_models import lm_stage
from speechner.experiments.speech.scoring import Scoring
from speechner.experiments.speech.settings import SpeechSettings
from speechner.experiments.speech.training import training_stages
from speechner.experiments.text_taggers import TextTaggers


def speech_stages(
    experiment: Experiment,
    settings: SpeechSettings,
    language: str,
    note: str,
    other_sets: Mapping[str, Path] | None = None,
) -> list[Stage]:
    return [
        *training_stages(experiment, settings),
        lm_stage(experiment, settings, language),
        TextTaggers(experiment, settings, "taggers", spoken=True).stage(),
        Decoding(experiment, settings, language, other_sets or {}).stage(),
        Scoring(experiment, settings, language, other_sets or {}, note).stage(),
    ]
