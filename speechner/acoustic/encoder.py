"""A pretrained speech encoder, of the wav2vec 2.0 family or Whisper's, read at chosen layers."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from speechner.acoustic.deepspeech2 import TrainableEncoder
from speechner.acoustic.settings import EncoderSettings
from speechner.audio.reading import SAMPLE_RATE
from speechner.errors import SpeechnerError
from speechner.storage.pretrained import fetch
from speechner.training.sequences import pad_features

# Samples per frame, in all these encoders.
HOP = 320
_WAV2VEC2_FAMILY = ("wav2vec2", "wav2vec2-conformer", "hubert", "wavlm", "data2vec-audio", "unispeech-sat")
_WHISPER_WINDOW = 30 * SAMPLE_RATE
# Unlike the other encoders, Whisper is sensitive to loudness, so clips are brought to a usual level.
_WHISPER_LEVEL = 0.1
_NO_MASKING = {"apply_spec_augment": False, "mask_time_prob": 0.0, "mask_feature_prob": 0.0}


def encoder_config(settings: EncoderSettings) -> dict[str, Any]:
    """The publisher's configuration, without the layers that come after the last one read."""
    from transformers import AutoConfig

    try:
        config = AutoConfig.from_pretrained(fetch(settings.name), **_NO_MASKING)
    except (OSError, ValueError) as error:
        raise SpeechnerError(f"{settings.name} holds no config.json that transformers can read") from error
    whisper = config.model_type == "whisper"
    if not whisper and (config.model_type not in _WAV2VEC2_FAMILY or config.inputs_to_logits_ratio != HOP):
        raise SpeechnerError(
            f"{settings.name} is a {config.model_type} model; choose Whisper, or one of "
            f"{', '.join(_WAV2VEC2_FAMILY)} with a frame every 20 ms"
        )
    depth = max(settings.layers, default=round(config.num_hidden_layers * 2 / 3))
    if depth > config.num_hidden_layers:
        raise SpeechnerError(f"encoder.layers: {settings.name} has {config.num_hidden_layers} layers")
    config.num_hidden_layers = depth
    config.update({"encoder_layerdrop": 0.0, "decoder_layers": 0} if whisper else {"layerdrop": 0.0})
    return {name: value for name, value in config.to_dict().items() if not name.startswith("_")}


def encoder_width(config: Mapping[str, Any]) -> int:
    return config["d_model" if config["model_type"] == "whisper" else "hidden_size"]


class Encoder(TrainableEncoder):
    """Only its transformer layers can learn. Without `published`, the caller loads the weights."""

    def __init__(self, settings: EncoderSettings, config: Mapping[str, Any], published: bool) -> None:
        import transformers

        super().__init__()
        self.settings = settings
        built = transformers.AutoConfig.for_model(**config)
        if published:
            model = _published_model(settings.name, built)
        else:
            model = transformers.AutoModel.from_config(built, dtype=torch.float32)
        whisper = built.model_type == "whisper"
        self.mels = transformers.WhisperFeatureExtractor(built.num_mel_bins) if whisper else None
        self.model = (model.encoder if whisper else model).requires_grad_(False)
        if hasattr(self.model, "freeze_feature_encoder"):
            self.model.freeze_feature_encoder()
        layers = model.encoder.layers.requires_grad_(not settings.frozen)
        self._layers_read = [layers[rank - 1] for rank in settings.layers or [len(layers)]]

    def forward(self, samples: Tensor) -> Tensor:
        """From one clip at unit power to (frames, width). Clips go alone, as padding changes some outputs."""
        if self.mels is None:
            states = self._hidden_states(samples[None])
        else:
            # Each part is padded to 30 s, since Whisper was trained on whole windows only.
            states = torch.cat(
                [self._hidden_states(self._spectrum(part)) for part in samples.split(_WHISPER_WINDOW)]
            )
        stride = self.settings.stride
        frames = torch.arange(len(samples) // HOP // stride * stride, device=states.device)
        return states[frames.clamp_max(len(states) - 1)].unflatten(0, (-1, stride)).mean(dim=1)

    def encode_batch(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """`inputs` are (clips, samples, 1). A clip of no length, as a worker may get, is encoded too."""
        sizes = [size or inputs.shape[1] for size in lengths.tolist()]
        states, frames = pad_features(
            [self(clip[:size, 0]) for clip, size in zip(inputs, sizes, strict=True)]
        )
        return states, frames.to(lengths.device) * (lengths > 0)

    def _spectrum(self, samples: Tensor) -> Tensor:
        assert self.mels is not None
        with torch.autocast("cpu", enabled=False):
            levelled = _WHISPER_LEVEL * samples.cpu().numpy()
            spectrum = self.mels(levelled, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
        return spectrum.to(samples.device)

    def _hidden_states(self, inputs: Tensor) -> Tensor:
        """The mean of the chosen layers, each standardised."""
        outputs: list[Tensor] = []

        def keep(layer: nn.Module, given: Any, output: Any) -> None:
            states = (output[0] if isinstance(output, tuple) else output)[0].float()
            outputs.append(layer_norm(states, states.shape[1:]))

        hooks = [layer.register_forward_hook(keep) for layer in self._layers_read]
        try:
            self.model(inputs)
        finally:
            for hook in hooks:
                hook.remove()
        return torch.stack(outputs).mean(dim=0)


def _published_model(name: str, config: Any) -> Any:
    from transformers import AutoModel
    from transformers.utils import logging

    # transformers would warn about each weight of the layers that are left out.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return AutoModel.from_pretrained(
            fetch(name), config=config, dtype=torch.float32, use_safetensors=True
        )
    finally:
        logging.set_verbosity(verbosity)
