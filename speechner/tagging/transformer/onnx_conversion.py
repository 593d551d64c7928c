"""Writing the merged encoder as an ONNX graph for the CPU, in float32 or mostly in int8.

A few channels of XLM-R's activations are outliers, up to 200 times larger than the others. Rounded to 8 bits
together, the others would lose most of their precision. Three known remedies are combined:

- the largest channels are multiplied in float32, as in LLM.int8();
- part of each other channel's range moves into the weights, as in SmoothQuant;
- a Hadamard rotation spreads the remaining peaks over neighbouring channels, as in QuaRot.
"""

from collections.abc import Callable
from math import gcd
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from speechner.storage.onnx_graph import Graph, writing_graph
from speechner.storage.onnx_session import open_session
from speechner.tagging.transformer.encoder_conversion import MergedEncoder
from speechner.tagging.transformer.subwords import WINDOW

_ROWS_AT_ONCE = 16384
_MAX_FLOAT_CHANNELS = 64
_SMOOTHING = 0.25
_ROTATED_CHANNELS = 32
_CALIBRATION_LENGTHS = (8, 16, 32, 64, WINDOW)
# A vocabulary lists its commonest subwords first.
_COMMON_SUBWORDS = 20_000

# Adds a linear layer to a graph, given the name of its input, its weight and its bias.
_Linear = Callable[[Graph, str, np.ndarray, np.ndarray], str]


def write_embeddings(encoder: MergedEncoder, path: Path, dtype: type) -> None:
    """The subwords' vectors, as a NumPy file. They stay out of the graph, to be read a row at a time."""
    count = encoder.config["vocab_size"]
    header = {"descr": np.dtype(dtype).str, "fortran_order": False}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header | {"shape": (count, encoder.config["hidden_size"])})
        for first in range(0, count, _ROWS_AT_ONCE):
            rows = encoder.embeddings(slice(first, min(count, first + _ROWS_AT_ONCE)))
            file.write(rows.astype(dtype).tobytes())


def write_float_graph(encoder: MergedEncoder, path: Path) -> None:
    with writing_graph(path) as graph:
        graph.output({"states": _add_encoder(graph, encoder, Graph.linear)})


def write_int8_graph(encoder: MergedEncoder, path: Path) -> None:
    peaks = iter(_activation_peaks(encoder, path.parent))
    with writing_graph(path) as graph:
        states = _add_encoder(graph, encoder, lambda *layer: _mixed_linear(next(peaks), *layer))
        graph.output({"states": states})


def _mixed_linear(peaks: np.ndarray, graph: Graph, values: str, weight: np.ndarray, bias: np.ndarray) -> str:
    width = len(peaks)
    outliers = np.sort(np.argsort(-peaks)[: min(_MAX_FLOAT_CHANNELS, 1 + width // 8)])
    exact = graph.linear(graph("Gather", values, outliers, axis=1), weight[:, outliers], bias)

    scales = (np.maximum(np.abs(weight).max(axis=0), 1e-6) / np.maximum(peaks, 1e-3)) ** _SMOOTHING
    weight = weight / scales
    scales[outliers] = weight[:, outliers] = 0

    rotation = _hadamard(gcd(width, _ROTATED_CHANNELS))
    weight = (weight.reshape(-1, len(rotation)) @ rotation).reshape(weight.shape)
    blocks = graph("Reshape", graph("Mul", values, scales), np.array([-1, len(rotation)]))
    rotated = graph("Reshape", graph("MatMul", blocks, rotation), np.array([-1, width]))
    return graph("Add", graph.int8_linear(rotated, weight), exact)


def _hadamard(size: int) -> np.ndarray:
    """An orthogonal matrix whose entries all have one magnitude. `size` is a power of two."""
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return (matrix / np.sqrt(size)).astype(np.float32)


def _activation_peaks(encoder: MergedEncoder, parent: Path) -> list[np.ndarray]:
    """For each linear layer, the largest input of each channel.

    Outliers belong to the network and not to the text, so seeded random subwords are enough to find them.
    """
    peaks: dict[str, str] = {}

    def linear(graph: Graph, values: str, weight: np.ndarray, bias: np.ndarray) -> str:
        peaks[f"peaks{len(peaks)}"] = graph("ReduceMax", graph("Abs", values), np.array([0]), keepdims=0)
        return graph.linear(values, weight, bias)

    config, random = encoder.config, np.random.RandomState(0)
    common = encoder.embeddings(slice(min(config["vocab_size"], _COMMON_SUBWORDS)))
    start, end = common[[config["bos_token_id"], config["eos_token_id"]]]
    rows = [
        np.vstack([start, common[random.randint(len(common), size=length)], end])
        for length in _CALIBRATION_LENGTHS
    ]
    with TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as scratch:
        with writing_graph(path := Path(scratch) / "calibration.onnx") as graph:
            _add_encoder(graph, encoder, linear)
            graph.output(peaks)
        session = open_session(path)
        runs = [session.run(list(peaks), {"embeddings": row}) for row in rows]
        del session
    return [np.max(layer, axis=0) for layer in zip(*runs, strict=True)]


def _add_encoder(graph: Graph, encoder: MergedEncoder, linear: _Linear) -> str:
    """From the embeddings of one window to its states. Both are shaped (subwords, width)."""
    config = encoder.config
    width, heads = config["hidden_size"], config["num_attention_heads"]

    def normalised(values: str, residual: str, norm: tuple[np.ndarray, np.ndarray]) -> str:
        summed = graph("Add", values, residual)
        return graph("LayerNormalization", summed, *norm, epsilon=config["layer_norm_eps"])

    def attended(projections: str) -> str:
        parts = graph.several(
            3, "Split", graph("Unsqueeze", projections, np.array([0])), axis=2, num_outputs=3
        )
        mixed = graph("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        return graph("Reshape", mixed, np.array([-1, width]))

    embeddings = graph.input("embeddings", np.float32, "subwords", width)
    positions = graph("Slice", encoder.positions(), np.array([0]), graph("Shape", embeddings, end=1))
    states = normalised(embeddings, positions, encoder.norm())
    for layer in range(config["num_hidden_layers"]):
        values = attended(linear(graph, states, *encoder.linear(layer, "attention.self")))
        values = linear(graph, values, *encoder.linear(layer, "attention.output"))
        states = normalised(values, states, encoder.norm(layer, "attention.output"))
        values = graph("Gelu", linear(graph, states, *encoder.linear(layer, "intermediate")))
        values = linear(graph, values, *encoder.linear(layer, "output"))
        states = normalised(values, states, encoder.norm(layer, "output"))
    return states
