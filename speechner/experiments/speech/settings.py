"""The settings of a speech recipe."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

from pydantic import Field

from speechner.acoustic.settings import AcousticSettings, TrainingSettings, preset_layer
from speechner.decoding.beam import BeamSettings
from speechner.settings import merged, validated
from speechner.tagging.crf import CrfSettings

Phase = Literal["asr", "types", "curriculum", "direct"]


class SpeechSettings(AcousticSettings):
    """`asr`, `types`, `curriculum` and `direct` are `training`, with what each phase's own table changes."""

    preset: str = "small"
    asr: TrainingSettings
    types: TrainingSettings
    curriculum: TrainingSettings
    direct: TrainingSettings
    lms: tuple[str, ...] = Field(("3gram", "4gram"), min_length=1)
    beam: BeamSettings = BeamSettings()
    tune: bool = True
    crf: CrfSettings = CrfSettings()

    def of_phase(self, phase: Phase) -> AcousticSettings:
        shared = {name: getattr(self, name) for name in AcousticSettings.model_fields}
        return AcousticSettings(**shared | {"training": getattr(self, phase)})


SpeechSettingsT = TypeVar("SpeechSettingsT", bound=SpeechSettings)


def speech_settings(model: type[SpeechSettingsT], layers: Sequence[Mapping[str, Any]]) -> SpeechSettingsT:
    """A layer's `training` beats the phases of earlier ones, so `training.epochs=1` shortens them all."""
    spread = []
    for layer in (preset_layer(merged(*layers).get("preset", "small")), *layers):
        shared = layer.get("training", {})
        spread.append(merged(dict.fromkeys(("asr", "types", "curriculum", "direct"), shared), layer))
    return validated(model, *spread)
