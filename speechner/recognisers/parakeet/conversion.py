"""A script that converts a Transformers Parakeet folder to ONNX graphs: `conversion.py FROM TO`."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from speechner.storage.onnx_graph import Graph, writing_graph

_NORM_EPSILON = 1e-5


class _Weights:
    """Reads a tensor at a time. The file is opened anew for each, so that none of it stays in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with safe_open(path, "numpy") as file:
            self._names = set(file.keys())

    def __getitem__(self, name: str) -> np.ndarray:
        with safe_open(self._path, "numpy") as file:
            return file.get_tensor(name).astype(np.float32, copy=False)

    def linear(self, *names: str, scale: float = 1.0) -> tuple[np.ndarray, np.ndarray | None]:
        """The weight and any bias of linear layers or 1-wide convolutions, stacked."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [self[f"{name}.bias"] for name in names if f"{name}.bias" in self._names]
        weight = np.concatenate([each.reshape(len(each), -1) for each in weights])
        return scale * weight, scale * np.concatenate(biases) if biases else None


def _subsampler(graph: Graph, weights: _Weights, config: dict[str, Any]) -> None:
    """From one phrase's spectrogram to a frame every 80 ms."""
    prefix, channels = "encoder.subsampling", config["subsampling_conv_channels"]
    strided = {"strides": [config["subsampling_conv_stride"]] * 2}
    strided["pads"] = [(config["subsampling_conv_kernel_size"] - 1) // 2] * 4

    def convolution(values: str, index: int, **attributes: Any) -> str:
        parameters = (weights[f"{prefix}.layers.{index}.{part}"] for part in ("weight", "bias"))
        return graph("Conv", values, *parameters, **attributes)

    values = graph.input("features", np.float32, 1, 1, "time", config["num_mel_bins"])
    values = graph("Relu", convolution(values, 0, **strided))
    for index in range(2, 3 * (config["subsampling_factor"].bit_length() - 2), 3):
        values = graph("Relu", convolution(convolution(values, index, group=channels, **strided), index + 1))
    weight, bias = weights.linear(
        f"{prefix}.linear", scale=config["hidden_size"] ** 0.5 if config["scale_input"] else 1.0
    )
    rows = graph("Reshape", graph("Transpose", values, perm=[0, 2, 1, 3]), np.array([-1, weight.shape[1]]))
    graph.output({"frames": graph.linear(rows, weight, bias)})


class _Conformer:
    """The frames of all phrases are rows of one matrix, so the costly layers never work on padding.

    Attention and convolution gather them by phrase. `OnnxNetwork.encode` says what each input holds.
    """

    def __init__(self, graph: Graph, weights: _Weights, config: dict[str, Any]) -> None:
        self._graph, self._weights = graph, weights
        self._width, self._heads = config["hidden_size"], config["num_attention_heads"]
        values = graph.input("frames", np.float32, "rows", self._width)
        self._by_phrase = graph.input("by_phrase", np.int64, "phrases", "time")
        self._places = graph.input("places", np.int64, "rows")
        self._mask = graph.input("mask", np.float32, "phrases", "time", 1)
        self._distances = graph.input("distances", np.float32, "offsets", self._width)
        self._shift = graph.input("shift", np.int64, "time", "time")
        hidden_keys = graph("Mul", graph("Sub", self._mask, np.float32(1)), np.float32(1e9))
        self._key_penalty = graph("Reshape", hidden_keys, np.array([0, 1, 1, -1]))
        for index in range(config["num_hidden_layers"]):
            values = self._block(values, f"encoder.layers.{index}")
        graph.output({"encoded": graph.linear(values, *weights.linear("encoder_projector"))})

    def _block(self, values: str, prefix: str) -> str:
        for norm, name, part in (
            ("norm_feed_forward1", "feed_forward1", self._feed_forward),
            ("norm_self_att", "self_attn", self._attention),
            ("norm_conv", "conv", self._convolution),
            ("norm_feed_forward2", "feed_forward2", self._feed_forward),
        ):
            values = self._graph(
                "Add", values, part(self._norm(values, f"{prefix}.{norm}"), f"{prefix}.{name}")
            )
        return self._norm(values, f"{prefix}.norm_out")

    def _norm(self, values: str, name: str) -> str:
        parameters = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return self._graph("LayerNormalization", values, *parameters, epsilon=_NORM_EPSILON)

    def _linear(self, values: str, *names: str, scale: float = 1.0) -> str:
        return self._graph.int8_linear(values, *self._weights.linear(*names, scale=scale))

    def _silu(self, values: str) -> str:
        return self._graph("Mul", values, self._graph("Sigmoid", values))

    def _feed_forward(self, values: str, prefix: str) -> str:
        return self._linear(
            self._silu(self._linear(values, f"{prefix}.linear1")), f"{prefix}.linear2", scale=0.5
        )

    def _as_rows(self, values: str) -> str:
        return self._graph(
            "Gather", self._graph("Reshape", values, np.array([-1, self._width])), self._places
        )

    def _attention(self, values: str, prefix: str) -> str:
        graph, heads = self._graph, self._heads
        stacked = self._linear(values, *(f"{prefix}.{part}_proj" for part in "qkv"))
        split = graph("Reshape", graph("Gather", stacked, self._by_phrase), np.array([0, 0, 3 * heads, -1]))
        queries, keys, contents = graph.several(
            3, "Split", graph("Transpose", split, perm=[0, 2, 1, 3]), axis=1, num_outputs=3
        )
        by_content, by_distance = (
            graph("Add", queries, self._weights[f"{prefix}.bias_{name}"][:, None]) for name in "uv"
        )
        distances = self._linear(self._distances, f"{prefix}.relative_k_proj")
        distances = graph("Transpose", graph("Reshape", distances, np.array([0, heads, -1])), perm=[1, 2, 0])
        relative = graph("Reshape", graph("MatMul", by_distance, distances), np.array([0, 0, -1]))
        scores = graph(
            "Add",
            graph("MatMul", by_content, graph("Transpose", keys, perm=[0, 1, 3, 2])),
            graph("Gather", relative, self._shift, axis=2),
        )
        scores = graph(
            "Add", graph("Mul", scores, np.float32((self._width / heads) ** -0.5)), self._key_penalty
        )
        attended = graph("Transpose", graph("MatMul", graph("Softmax", scores), contents), perm=[0, 2, 1, 3])
        return self._linear(self._as_rows(attended), f"{prefix}.o_proj")

    def _convolution(self, values: str, prefix: str) -> str:
        graph, weights = self._graph, self._weights
        signal, gate = graph.several(
            2, "Split", self._linear(values, f"{prefix}.pointwise_conv1"), axis=1, num_outputs=2
        )
        gated = graph("Gather", graph("Mul", signal, graph("Sigmoid", gate)), self._by_phrase)
        channels = graph("Transpose", graph("Mul", gated, self._mask), perm=[0, 2, 1])
        # The batch norm is folded into the kernel.
        kernel, bias = weights.linear(f"{prefix}.depthwise_conv")
        gain = weights[f"{prefix}.norm.weight"] / np.sqrt(
            weights[f"{prefix}.norm.running_var"] + _NORM_EPSILON
        )
        centre = weights[f"{prefix}.norm.running_mean"] - (0 if bias is None else bias)
        reach = kernel.shape[1] // 2
        filtered = graph(
            "Conv",
            graph("Unsqueeze", channels, np.array([2])),
            (kernel * gain[:, None])[:, None, None],
            weights[f"{prefix}.norm.bias"] - gain * centre,
            group=self._width,
            pads=[0, reach, 0, reach],
        )
        rows = self._as_rows(graph("Transpose", filtered, perm=[0, 2, 3, 1]))
        return self._linear(self._silu(rows), f"{prefix}.pointwise_conv2")


def _predictor(graph: Graph, weights: _Weights, config: dict[str, Any]) -> None:
    """One step of the LSTM that reads the pieces emitted so far."""
    layers, width = config["num_decoder_layers"], config["decoder_hidden_size"]
    values = graph("Gather", weights["decoder.embedding.weight"], graph.input("pieces", np.int64, "rows"))
    state = graph.input("state", np.float32, "rows", 2 * layers * width)
    before, after = graph.several(2 * layers, "Split", state, axis=1, num_outputs=2 * layers), []
    for layer in range(layers):
        hidden, cell = before[layer], before[layers + layer]
        weight = np.hstack([weights[f"decoder.lstm.weight_{part}_l{layer}"] for part in ("ih", "hh")])
        bias = np.add(*(weights[f"decoder.lstm.bias_{part}_l{layer}"] for part in ("ih", "hh")))
        gates = graph.linear(graph("Concat", values, hidden, axis=1), weight, bias)
        admit, forget, candidate, emit = graph.several(4, "Split", gates, axis=1, num_outputs=4)
        cell = graph(
            "Add",
            graph("Mul", graph("Sigmoid", forget), cell),
            graph("Mul", graph("Sigmoid", admit), graph("Tanh", candidate)),
        )
        values = graph("Mul", graph("Sigmoid", emit), graph("Tanh", cell))
        after.append((values, cell))
    hiddens, cells = zip(*after, strict=True)
    graph.output(
        {
            "predicted": graph.linear(values, *weights.linear("decoder.decoder_projector")),
            "next_state": graph("Concat", *hiddens, *cells, axis=1),
        }
    )


def _joint(graph: Graph, weights: _Weights, config: dict[str, Any]) -> None:
    summed = graph.input("summed", np.float32, "rows", config["decoder_hidden_size"])
    logits = graph.linear(graph("Relu", summed), *weights.linear("joint.head"))
    sizes = np.array([config["vocab_size"], len(config["durations"])])
    pieces, durations = graph.several(2, "Split", logits, sizes, axis=1)
    graph.output({"pieces": graph("LogSoftmax", pieces), "durations": graph("LogSoftmax", durations)})


def convert(original: Path, target: Path) -> None:
    config = json.loads((original / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") != "parakeet_tdt":
        raise ValueError(f"it is a {config.get('model_type')} model, not a Parakeet TDT")
    weights, encoder = _Weights(original / "model.safetensors"), config["encoder_config"]
    for name, write, settings in (
        ("subsampler", _subsampler, encoder),
        ("encoder", _Conformer, encoder),
        ("predictor", _predictor, config),
        ("joint", _joint, config),
    ):
        with writing_graph(target / f"{name}.onnx") as graph:
            write(graph, weights, settings)
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(original / name, target / name)


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]))
    except Exception as error:
        sys.exit(str(error).strip().partition("\n")[0] or type(error).__name__)
