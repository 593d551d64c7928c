"""Settings of the acoustic model and its training, and the two presets."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, PositiveFloat, PositiveInt

from speechner.errors import UsageError
from speechner.settings import Settings, validated
from speechner.training.settings import LoopSettings

Pair = tuple[PositiveInt, PositiveInt]


class FeatureSettings(Settings):
    window_ms: int = Field(default=20, ge=10, le=100)
    # 0 keeps the linear spectrogram.
    mel_bands: int = Field(default=0, ge=0, le=256)
    # Silence added at both ends, which leaves frames for the tags around the first and last words.
    padding_seconds: float = Field(default=0.2, ge=0, le=5)


class NetworkSettings(Settings):
    """Kernels and strides are (frequency, time), one per convolution."""

    channels: PositiveInt = 32
    kernels: tuple[Pair, Pair] = ((41, 11), (21, 11))
    strides: tuple[Pair, Pair] = ((2, 2), (2, 1))
    layers: PositiveInt = 5
    width: PositiveInt = 800
    dropout: float = Field(default=0.1, ge=0, lt=1)
    residual: bool = False


class EncoderSettings(Settings):
    # A Hugging Face name or a folder: Parakeet, Whisper, or a model of the wav2vec 2.0 family.
    name: str
    # The layers that are averaged, counted from 1. The default is the one at two thirds of the depth.
    layers: tuple[PositiveInt, ...] = ()
    # How many frames of 20 ms are averaged into one.
    stride: int = Field(default=1, ge=1, le=4)
    # A frozen encoder reads each clip once, so speeds are not varied.
    frozen: bool = True
    # An encoder that is not frozen learns at this share of the learning rate.
    learning_rate_share: PositiveFloat = 0.02
    # A frozen encoder reads the train clips end to end, this much at once. Whisper takes as long over
    # one short clip as over 30 s.
    joined_seconds: float | None = Field(default=None, gt=0, le=30)

    # Parakeet ignores the settings above, and only it uses those below.
    # The model whose input embeddings give each word a vector. The default is Parakeet itself.
    embeddings: str | None = None
    # A clip that is heard with a higher WER is learned with the words of its reference.
    max_heard_wer: float | None = Field(default=None, ge=0)


class AugmentSettings(Settings):
    # Speeds are drawn between 1 - speed and 1 + speed.
    speed: float = Field(default=0.1, ge=0, le=0.5)
    frequency_masks: int = Field(default=2, ge=0)
    frequency_mask_share: float = Field(default=0.15, ge=0, le=1)
    time_masks_per_second: float = Field(default=0.7, ge=0)
    time_mask_seconds: float = Field(default=0.1, ge=0)
    # The shares of the clips that are heard in a room, in noise, and in the telephone's band.
    reverberation_share: float | None = Field(default=None, ge=0, le=1)
    noise_share: float | None = Field(default=None, ge=0, le=1)
    telephone_share: float | None = Field(default=None, ge=0, le=1)

    @property
    def is_on(self) -> bool:
        effects = (self.reverberation_share, self.noise_share, self.telephone_share)
        return any((self.speed, self.frequency_masks, self.time_masks_per_second, *effects))


class TrainingSettings(LoopSettings):
    # Bounds a batch's padded duration. A longer clip makes a batch alone, up to `max_clip_seconds`.
    batch_seconds: PositiveFloat = 400.0
    max_clip_seconds: PositiveFloat = 40.0
    max_left_out_share: float = Field(default=0.2, ge=0, le=1)
    # On Parakeet, the share of the lines with no audio that each epoch draws. The default is all of them.
    text_share: float | None = Field(default=None, ge=0, le=1)
    # Processes that read audio and compute features. By default one per spare core with a GPU, else none.
    workers: int | None = Field(default=None, ge=0)


class AcousticSettings(Settings):
    # The number of SentencePiece units, or 0 for characters.
    subwords: int = Field(default=0, ge=0, le=30_000)
    encoder: EncoderSettings | None = None
    features: FeatureSettings = FeatureSettings()
    network: NetworkSettings = NetworkSettings()
    augment: AugmentSettings = AugmentSettings()
    training: TrainingSettings = TrainingSettings()


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "small": {
        "features": {"window_ms": 25, "mel_bands": 64},
        "network": {
            "channels": 16,
            "kernels": [[5, 5], [5, 5]],
            "strides": [[2, 3], [2, 1]],
            "layers": 3,
            "width": 192,
            "residual": True,
        },
        "training": {"learning_rate": 2e-3, "batch_seconds": 32.0},
    },
}


def preset_layer(preset: object) -> dict[str, Any]:
    if not isinstance(preset, str) or preset not in PRESETS:
        raise UsageError(f"no preset {preset!r}; choose {' or '.join(PRESETS)}")
    return PRESETS[preset]


def acoustic_settings(preset: str, *layers: Mapping[str, Any]) -> AcousticSettings:
    return validated(AcousticSettings, preset_layer(preset), *layers)
