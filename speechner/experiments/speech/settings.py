"""The settings of a speech recipe."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, FilePath, PositiveInt

from speechner.acoustic.settings import AcousticSettings, TrainingSettings, preset_layer
from speechner.decoding.beam import BeamSettings
from speechner.decoding.tuning import MAX_TUNING_CLIPS
from speechner.experiments.text_taggers import TextTaggerSettings
from speechner.settings import merged, validated

Phase = Literal["asr", "types", "curriculum", "direct"]


class SpeechSettings(AcousticSettings, TextTaggerSettings):
    """`asr`, `types`, `curriculum` and `direct` are `training`, with what each phase's own table changes."""

    preset: str = "small"
    asr: TrainingSettings
    types: TrainingSettings
    curriculum: TrainingSettings
    direct: TrainingSettings
    lms: tuple[str, ...] = Field(default=("3gram", "4gram"), min_length=1)
    # Text for the recogniser's language model, interpolated with the transcripts on dev.
    lm_text: tuple[FilePath, ...] = ()
    beam: BeamSettings = BeamSettings()
    tune: bool = True
    tuning_clips: PositiveInt = MAX_TUNING_CLIPS
    # Other recognisers for the pipelines, by the name after `@`: a Whisper model, a CTM file or a folder of
    # them, a model folder, or a row such as `asr-greedy`. An empty one is left out.
    recognisers: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], str] = Field(default_factory=dict)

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
