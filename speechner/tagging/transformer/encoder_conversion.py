"""Merging LoRA adapters into a pretrained encoder, and saving the result in CTranslate2's format.

It runs as a script, in a process of its own, so it imports nothing from speechner. CTranslate2's converter
would build the model in torch first, which takes several times as long.
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file


class MergedEncoder:
    """The weights of the encoder in `folder` with `adapters` added, read one at a time, in float32."""

    def __init__(self, folder: Path, adapters: Mapping[str, np.ndarray]) -> None:
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._path, self._adapters = folder / "model.safetensors", adapters
        with safe_open(self._path, "numpy") as file:
            self._names = {name.removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118

    def tensor(self, name: str, rows: slice = slice(None)) -> np.ndarray:
        # Closing the file each time gives back the pages that were read.
        with safe_open(self._path, "numpy") as file:
            return file.get_slice(self._names[name])[rows].astype(np.float32, copy=False)

    def embeddings(self, rows: slice = slice(None)) -> np.ndarray:
        return self.tensor("embeddings.word_embeddings.weight", rows)

    def positions(self) -> np.ndarray:
        """Positions count from just after the padding's number, and every token is of type 0."""
        positions = self.tensor("embeddings.position_embeddings.weight")[self.config["pad_token_id"] + 1 :]
        return positions + self.tensor("embeddings.token_type_embeddings.weight")[0]

    def linear(self, layer: int, part: str) -> tuple[np.ndarray, np.ndarray]:
        """A weight and a bias. The part `attention.self` holds the queries, keys and values side by side."""
        ends = ("query", "key", "value") if part == "attention.self" else ("dense",)
        weights, biases = [], []
        for name in (f"encoder.layer.{layer}.{part}.{end}" for end in ends):
            down, up = (self._adapters[f"{name}.{half}"].astype(np.float32) for half in ("down", "up"))
            weights.append(self.tensor(f"{name}.weight") + up @ down)
            biases.append(self.tensor(f"{name}.bias"))
        return np.concatenate(weights), np.concatenate(biases)

    def norm(self, layer: int | None = None, part: str = "embeddings") -> tuple[np.ndarray, np.ndarray]:
        """A layer norm's gain and bias. By default, those of the embeddings."""
        name = part if layer is None else f"encoder.layer.{layer}.{part}"
        return self.tensor(f"{name}.LayerNorm.weight"), self.tensor(f"{name}.LayerNorm.bias")


def convert(encoder: Path, adapters_path: Path, precision: str, target: Path) -> None:
    from ctranslate2.specs import common_spec, transformer_spec

    merged = MergedEncoder(encoder, load_file(adapters_path))
    config = merged.config
    spec = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    spec.scale_embeddings = False
    spec.embeddings[0].weight = merged.embeddings()
    spec.position_encodings.encodings = merged.positions()
    spec.layernorm_embedding.gamma, spec.layernorm_embedding.beta = merged.norm()
    for index, layer in enumerate(spec.layer):
        linears = {
            "attention.self": layer.self_attention.linear[0],
            "attention.output": layer.self_attention.linear[1],
            "intermediate": layer.ffn.linear_0,
            "output": layer.ffn.linear_1,
        }
        for part, linear in linears.items():
            linear.weight, linear.bias = merged.linear(index, part)
        for part, block in (("attention.output", layer.self_attention), ("output", layer.ffn)):
            block.layer_norm.gamma, block.layer_norm.beta = merged.norm(index, part)
    model = transformer_spec.TransformerEncoderModelSpec(spec)
    # The encoder is given numbers, so its vocabulary needs no real names.
    model.register_vocabulary([str(number) for number in range(config["vocab_size"])])
    model.config.unk_token = "0"
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.validate()
    model.optimize(quantization=precision)
    model.save(str(target))


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
