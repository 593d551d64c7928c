"""Merging LoRA adapters into a pretrained encoder, in CTranslate2's format.

It runs as a script, in a process of its own. CTranslate2's converter would build the model in torch first,
which takes several times as long.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import safe_open
from safetensors.numpy import load_file


def convert(encoder: Path, adapters_path: Path, precision: str, target: Path) -> None:
    config = json.loads((encoder / "config.json").read_text(encoding="utf-8"))
    adapters = load_file(adapters_path)
    with safe_open(encoder / "model.safetensors", "numpy") as file:
        stored = {name.removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118

        def tensor(name: str) -> np.ndarray:
            return file.get_tensor(stored[name]).astype(np.float32, copy=False)

        def merged(name: str) -> np.ndarray:
            down, up = (adapters[f"{name}.{half}"].astype(np.float32) for half in ("down", "up"))
            return tensor(f"{name}.weight") + up @ down

        def set_linear(spec: Any, *names: str) -> None:
            spec.weight = np.concatenate([merged(name) for name in names])
            spec.bias = np.concatenate([tensor(f"{name}.bias") for name in names])

        def set_norm(spec: Any, name: str) -> None:
            spec.gamma, spec.beta = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")

        spec = transformer_spec.TransformerEncoderSpec(
            config["num_hidden_layers"],
            config["num_attention_heads"],
            pre_norm=False,
            activation=common_spec.Activation.GELU,
            layernorm_embedding=True,
        )
        spec.scale_embeddings = False
        spec.embeddings[0].weight = tensor("embeddings.word_embeddings.weight")
        # Positions count from just after the padding's number, and every token is of type 0.
        positions = tensor("embeddings.position_embeddings.weight")[config["pad_token_id"] + 1 :]
        spec.position_encodings.encodings = positions + tensor("embeddings.token_type_embeddings.weight")[0]
        set_norm(spec.layernorm_embedding, "embeddings")
        for index, layer in enumerate(spec.layer):
            prefix = f"encoder.layer.{index}"
            projections = (f"{prefix}.attention.self.{part}" for part in ("query", "key", "value"))
            set_linear(layer.self_attention.linear[0], *projections)
            set_linear(layer.self_attention.linear[1], f"{prefix}.attention.output.dense")
            set_norm(layer.self_attention.layer_norm, f"{prefix}.attention.output")
            set_linear(layer.ffn.linear_0, f"{prefix}.intermediate.dense")
            set_linear(layer.ffn.linear_1, f"{prefix}.output.dense")
            set_norm(layer.ffn.layer_norm, f"{prefix}.output")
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
