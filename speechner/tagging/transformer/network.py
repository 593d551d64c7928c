"""The transformer tagger's network, as torch trains it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import peft
import torch
import transformers
from torch import Tensor, nn

from speechner.errors import SpeechnerError
from speechner.tagging.transformer.heads import NORM_EPSILON
from speechner.tagging.transformer.packed_encoder import Row, encode_rows
from speechner.tagging.transformer.settings import TransformerSettings
from speechner.tagging.transformer.tag_sets import TagSet

_ARCHITECTURES = ("xlm-roberta", "roberta", "camembert")
_ROWS_MULTIPLE = 128


class _Head(nn.Module):
    parts: Tensor

    def __init__(self, inputs: int, width: int, tag_set: TagSet) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.output = nn.Linear(width, len(tag_set.tags))
        self.shared = nn.Parameter(torch.zeros(tag_set.parts.shape[1], width))
        self.register_buffer("parts", torch.from_numpy(tag_set.parts), persistent=False)

    def output_weight(self) -> Tensor:
        return self.output.weight + self.parts @ self.shared

    def forward(self, inputs: Tensor) -> Tensor:
        # A CPU compiles a 16-bit product for each new shape, and keeps it, so few shapes are used.
        padded = nn.functional.pad(inputs, (0, 0, 0, -len(inputs) % _ROWS_MULTIPLE))
        logits = nn.functional.linear(self.hidden(padded).relu(), self.output_weight(), self.output.bias)
        return logits[: len(inputs)].float()


class TaggerNetwork(nn.Module):
    centre: Tensor

    def __init__(self, folder: Path, tag_sets: Sequence[TagSet], settings: TransformerSettings) -> None:
        super().__init__()
        config = transformers.AutoConfig.from_pretrained(folder)
        if config.model_type not in _ARCHITECTURES:
            raise SpeechnerError(
                f"{settings.encoder} is a {config.model_type}, not an XLM-R, RoBERTa or CamemBERT"
            )
        config.hidden_dropout_prob, config.attention_probs_dropout_prob = settings.dropout, 0.0
        # The unused language-model head would be reported at length.
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        encoder = transformers.AutoModel.from_pretrained(
            folder, config=config, add_pooling_layer=False, dtype=torch.float32
        )
        # Alpha equals the rank, so that an adapter merges as the plain product of its halves.
        lora = peft.LoraConfig(
            r=settings.rank, lora_alpha=settings.rank, target_modules=["query", "key", "value", "dense"]
        )
        self.encoder = peft.inject_adapter_in_model(lora, encoder)
        encoder.encoder.layer[: settings.training.frozen_layers or 0].requires_grad_(False)
        self.precision = torch.float32
        self.dropout = nn.Dropout(settings.dropout)
        self.register_buffer("centre", torch.zeros(config.hidden_size))
        parts = tag_sets[0].parts.shape[1]
        self.heads = nn.ModuleList(
            _Head(config.hidden_size + level * parts + bool(level), settings.head_width, tag_set)
            for level, tag_set in enumerate(tag_sets)
        )

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def compute_in(self, precision: torch.dtype) -> None:
        """Cast the frozen weights once. Autocast would do it again at every step."""
        self.precision = precision
        for module in self.encoder.modules():
            if isinstance(module, peft.tuners.lora.LoraLayer):
                module.get_base_layer().to(precision)

    def encode(self, rows: Sequence[Sequence[int]]) -> Tensor:
        """The states of windows, padded to the longest."""
        return self.encode_packed([[row] for row in rows], max(map(len, rows)))

    def encode_packed(self, rows: Sequence[Row], length: int) -> Tensor:
        with torch.autocast(self.device.type, enabled=False):
            return encode_rows(self.encoder, rows, length, self.precision)

    def standardised(self, vectors: Tensor) -> Tensor:
        """What the heads read. Raw vectors differ little beside the offset that they all share."""
        return self.dropout(
            nn.functional.layer_norm(vectors - self.centre, self.centre.shape, eps=NORM_EPSILON)
        )

    @torch.no_grad()
    def start_from(self, weights: Mapping[str, Tensor]) -> None:
        """`weights` are named as `exported` names them."""
        self.centre = weights["centre"]
        for name, module in self.encoder.named_modules():
            if isinstance(module, peft.tuners.lora.LoraLayer):
                module.lora_A.get_parameter("default.weight").copy_(weights[f"{name}.down"])
                module.lora_B.get_parameter("default.weight").copy_(weights[f"{name}.up"])
        self.load_state_dict(
            {name: weights[name] for name in weights if name.startswith("heads.")}, strict=False
        )

    @torch.no_grad()
    def exported(self) -> dict[str, np.ndarray]:
        """What a model folder stores, in half precision."""
        tensors = {"centre": self.centre}
        for name, module in self.named_modules():
            if isinstance(module, peft.tuners.lora.LoraLayer):
                name = name.removeprefix("encoder.")
                tensors |= {
                    f"{name}.down": module.lora_A.get_parameter("default.weight"),
                    f"{name}.up": module.lora_B.get_parameter("default.weight"),
                }
            elif isinstance(module, _Head):
                tensors |= {
                    f"{name}.hidden.weight": module.hidden.weight,
                    f"{name}.hidden.bias": module.hidden.bias,
                }
                tensors |= {
                    f"{name}.output.weight": module.output_weight(),
                    f"{name}.output.bias": module.output.bias,
                }
        return {name: value.half().cpu().numpy() for name, value in tensors.items()}
