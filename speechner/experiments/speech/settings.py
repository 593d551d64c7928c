"""The settings of a speech recipe."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import Field, FilePath, PositiveInt

from speechner.acoustic.settings import AcousticSettings, TrainingSettings, preset_layer
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tuning import MAX_TUNING_CLIPS
from speechner.experiments.speech.phases import PHASES
from speechner.experiments.text_taggers import TextTaggerSettings
from speechner.recognisers.kaldi.settings import KaldiSettings
from speechner.settings import merged, validated

_CURRICULUM_TABLES = ("asr", "types", "curriculum")
_PHASE_TABLES = (*_CURRICULUM_TABLES, "direct")


class Curriculum(AcousticSettings):
    """Each phase has the settings of `training`, changed by what its own table gives."""

    asr: TrainingSettings
    types: TrainingSettings
    curriculum: TrainingSettings

    def of_phase(self, phase: str) -> AcousticSettings:
        shared = {name: getattr(self, name) for name in AcousticSettings.model_fields}
        return AcousticSettings(**shared | {"training": getattr(self, phase)})


class SpeechSettings(Curriculum, TextTaggerSettings):
    preset: str = "small"
    direct: TrainingSettings
    # A second curriculum, on a pretrained encoder. An empty `pretrained.encoder.name` leaves it out.
    pretrained: Curriculum | None = None
    lms: tuple[str, ...] = Field(default=("3gram", "4gram"), min_length=1)
    # Text for the recogniser's language model, interpolated with the transcripts on dev.
    lm_text: tuple[FilePath, ...] = ()
    beam: BeamSettings = BeamSettings()
    tune: bool = True
    tuning_clips: PositiveInt = MAX_TUNING_CLIPS
    # Other recognisers for the pipelines, by the name after `@`: a Whisper model, a CTM file or a folder of
    # them, a model folder, or a row such as `asr-greedy`. An empty one is left out.
    recognisers: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], str] = Field(default_factory=dict)
    kaldi: KaldiSettings = KaldiSettings()

    def of_phase(self, phase: str) -> AcousticSettings:
        if self.pretrained and PHASES[phase].pretrained:
            return self.pretrained.of_phase(PHASES[phase].table)
        return super().of_phase(phase)


SpeechSettingsT = TypeVar("SpeechSettingsT", bound=SpeechSettings)


def speech_settings(model: type[SpeechSettingsT], layers: Sequence[Mapping[str, Any]]) -> SpeechSettingsT:
    """Merge the preset and the layers, in order. Raises `UsageError` for a wrong setting.

    A layer's `training` overrides the phases of earlier layers, so `training.epochs=1` shortens them all.
    """
    own, pretrained = [], []
    for layer in (preset_layer(merged(*layers).get("preset", "small")), *layers):
        own.append(_with_phase_defaults(layer, _PHASE_TABLES))
        # The second curriculum takes a layer's settings too, unless `pretrained.*` gives its own.
        common = {name: layer[name] for name in AcousticSettings.model_fields if name in layer}
        tables = layer.get("pretrained", {})
        pretrained.append(
            _with_phase_defaults(
                merged(common, tables if isinstance(tables, Mapping) else {}), _CURRICULUM_TABLES
            )
        )
    second = merged(*pretrained)
    encoder = second.get("encoder") if merged(*layers).get("pretrained") else None
    has_encoder = encoder and not (isinstance(encoder, Mapping) and encoder.get("name") == "")
    return validated(model, *own, {"pretrained": None}, {"pretrained": second} if has_encoder else {})


def _with_phase_defaults(layer: Mapping[str, Any], phases: Sequence[str]) -> dict[str, Any]:
    return merged(dict.fromkeys(phases, layer.get("training", {})), layer)
