"""Writes Resemblyzer's checkpoint as an ONNX graph. Run as a script, since reading it needs torch."""

import sys
from pathlib import Path

import numpy as np

from speechner.storage.onnx_graph import Graph, quantised, writing_graph

_LAYERS = 3
_WIDTH = 256


def _gates_reordered(values: np.ndarray) -> np.ndarray:
    """torch stacks the gates as input, forget, cell, output. ONNX wants input, output, forget, cell."""
    return np.concatenate([np.split(values, 4)[gate] for gate in (0, 3, 1, 2)])[None]


def _float_lstm(
    graph: Graph, values: str, inward: np.ndarray, recurrent: np.ndarray, biases: np.ndarray, lengths: str
) -> list[str]:
    return graph.several(2, "LSTM", values, inward, recurrent, biases, lengths, hidden_size=_WIDTH)


def _int8_lstm(
    graph: Graph, values: str, inward: np.ndarray, recurrent: np.ndarray, biases: np.ndarray, lengths: str
) -> list[str]:
    (inward, inward_scales), (recurrent, recurrent_scales) = quantised(inward[0]), quantised(recurrent[0])
    zeros = np.zeros((1, 4 * _WIDTH), np.int8)
    # The three empty inputs are the first states and the peepholes.
    inputs = values, inward[None], recurrent[None], biases, lengths, "", "", ""
    scales = inward_scales[None], zeros, recurrent_scales[None], zeros
    return graph.several(
        2, "DynamicQuantizeLSTM", *inputs, *scales, hidden_size=_WIDTH, domain="com.microsoft"
    )


def convert(checkpoint: Path, target: Path) -> None:
    import torch

    state = torch.load(checkpoint, map_location="cpu", weights_only=True)["model_state"]
    weights = {name: tensor.numpy() for name, tensor in state.items()}
    with writing_graph(target) as graph:
        values = graph.input("frames", np.float32, "time", "batch", 40)
        lengths = graph.input("lengths", np.int32, "batch")
        for layer in range(_LAYERS):
            inward, recurrent, *biases = (
                _gates_reordered(weights[f"lstm.{name}_l{layer}"])
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            # The first layer reads energies, whose range is too wide for 8 bits.
            lstm = _int8_lstm if layer else _float_lstm
            outputs, last = lstm(graph, values, inward, recurrent, np.hstack(biases), lengths)
            if layer < _LAYERS - 1:
                values = graph("Squeeze", outputs, np.array([1]))
        last = graph("Squeeze", last, np.array([0]))
        graph.output(
            {
                "embeddings": graph(
                    "Relu", graph.linear(last, weights["linear.weight"], weights["linear.bias"])
                )
            }
        )


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
