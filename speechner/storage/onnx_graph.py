"""Writing a network as an ONNX graph, a layer at a time, so that converting it needs no torch."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Processors with AVX2 alone add two 8-bit products in 16 bits, which overflows unless one factor has 7 bits.
_MAX_WEIGHT = 63
_MAX_INLINE_BYTES = 1024
_ALIGNMENT = 4096
_MICROSOFT = "com.microsoft"

# The name of a node's output, or a constant.
Value = str | np.ndarray | np.generic


class Graph:
    """Large constants go straight to `data`, so the whole network is never in memory."""

    def __init__(self, data: BinaryIO) -> None:
        self._data = data
        self._numbers = count()
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, *shape: int | str) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, values: Mapping[str, str]) -> None:
        """Name the graph's results, which are floats."""
        for name, value in values.items():
            self.nodes.append(helper.make_node("Identity", [value], [name]))
            self.outputs.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def constant(self, array: np.ndarray | np.generic) -> str:
        tensor = numpy_helper.from_array(np.asarray(array), f"c{next(self._numbers)}")
        if array.nbytes > _MAX_INLINE_BYTES:
            self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
            place = {"location": Path(self._data.name).name, "offset": self._data.tell()}
            place["length"] = self._data.write(tensor.raw_data)
            tensor = onnx.TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
        self.constants.append(tensor)
        return tensor.name

    def __call__(self, operator: str, *inputs: Value, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, results: int, operator: str, *inputs: Value, **attributes: Any) -> list[str]:
        """Add a node, and give the names of its results."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"v{next(self._numbers)}" for _ in range(results)]
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def linear(self, values: str, weight: np.ndarray, bias: np.ndarray | None = None) -> str:
        """`weight` is shaped (outputs, inputs), as in torch."""
        product = self("MatMul", values, weight.T)
        return product if bias is None else self("Add", product, bias)

    def int8_linear(self, values: str, weight: np.ndarray, bias: np.ndarray | None = None) -> str:
        """The same in integers. Each row of `values` has its own scale, so its batch changes nothing."""
        integers, scales = quantised(weight)
        peaks = self("Max", self("ReduceMax", self("Abs", values), np.array([-1])), np.float32(1e-12))
        step, zero = np.float32(1 / 127), np.uint8(128)
        rows = self("QuantizeLinear", self("Mul", values, self("Reciprocal", peaks)), step, zero)
        product = self("MatMulIntegerToFloat", rows, integers, step, scales, zero, domain=_MICROSOFT)
        product = self("Mul", product, peaks)
        return product if bias is None else self("Add", product, bias)


def quantised(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights shaped (outputs, inputs) as integers shaped (inputs, outputs), and each output's scale."""
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-12).astype(np.float32) / _MAX_WEIGHT
    return np.round(weight / scales[:, None]).astype(np.int8).T, scales


@contextmanager
def writing_graph(path: Path) -> Iterator[Graph]:
    """Yield an empty graph. It is saved as `path`, with its weights in a `.data` file beside it."""
    with path.with_suffix(".data").open("wb") as data:
        yield (graph := Graph(data))
    body = helper.make_graph(graph.nodes, path.stem, graph.inputs, graph.outputs, graph.constants)
    operators = [helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)]
    path.write_bytes(helper.make_model(body, opset_imports=operators, ir_version=9).SerializeToString())
