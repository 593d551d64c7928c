"""The encoder's forward pass in training, on rows that each hold several windows.

Rows of one length waste almost nothing on padding, and give every matrix product the same shape, which a CPU
then compiles only once. The weights stay in the modules of transformers and peft.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# The windows of a row, each as subword numbers.
Row = Sequence[Sequence[int]]


def pack_rows(sizes: Sequence[int], length: int) -> list[list[int]]:
    """Group indices so that each group's sizes add up to at most `length`: best fit, largest first."""
    rows: list[list[int]] = []
    by_room: list[list[list[int]]] = [[] for _ in range(length + 1)]
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        room = next((room for room in range(sizes[index], length) if by_room[room]), length)
        if room == length:
            rows.append(row := [])
        else:
            row = by_room[room].pop()
        row.append(index)
        by_room[room - sizes[index]].append(row)
    return rows


class _Layout(NamedTuple):
    """Each is shaped (rows, length). `windows` numbers the windows of a row from 1, and its padding 0."""

    ids: Tensor
    positions: Tensor
    windows: Tensor

    @classmethod
    def of(cls, rows: Sequence[Row], length: int, padding: int, device: torch.device) -> "_Layout":
        table = np.zeros((3, len(rows), length), np.int64)
        table[:2] = padding
        for number, row in enumerate(rows):
            start = 0
            for rank, ids in enumerate(row, 1):
                positions = range(padding + 1, padding + 1 + len(ids))
                table[:, number, start : start + len(ids)] = ids, positions, [rank] * len(ids)
                start += len(ids)
        return cls(*torch.from_numpy(table).to(device))


class _AdaptedProduct(torch.autograd.Function):
    """A frozen linear layer plus its adapter, with the sums made in place."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, down: Tensor, up: Tensor) -> Tensor:
        reduced = inputs @ down.T
        ctx.save_for_backward(inputs, weight, down, up, reduced)
        return functional.linear(inputs, weight, bias).addmm_(reduced, up.T)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight, down, up, reduced = ctx.saved_tensors
        inner = gradient @ up
        before = (gradient @ weight).addmm_(inner, down) if ctx.needs_input_grad[0] else None
        return before, None, None, inner.T.contiguous() @ inputs, (reduced.T.contiguous() @ gradient).T


def _adapted(module: Any, inputs: Tensor) -> Tensor:
    frozen = module.base_layer
    down, up = (half["default"].weight.to(inputs.dtype) for half in (module.lora_A, module.lora_B))
    return _AdaptedProduct.apply(inputs, frozen.weight, frozen.bias, down, up)


def encode_rows(encoder: Any, rows: Sequence[Row], length: int, precision: torch.dtype) -> Tensor:
    """The states in float32, shaped (rows, length, width). A window attends only to itself."""
    config, embeddings = encoder.config, encoder.embeddings
    layout = _Layout.of(rows, length, config.pad_token_id, encoder.device)
    states = embeddings.word_embeddings(layout.ids) + embeddings.position_embeddings(layout.positions)
    states = embeddings.LayerNorm(states + embeddings.token_type_embeddings.weight[0]).flatten(0, 1)
    # A CPU spends much of its time moving the states, so there they stay in 16 bits until the last layer.
    states = states.to(precision) if states.is_cpu else states
    apart = layout.windows[:, None, :, None] != layout.windows[:, None, None, :]
    mask = torch.zeros_like(apart, dtype=precision).masked_fill_(apart, -torch.inf)
    layers = encoder.encoder.layer
    dropouts = iter(_dropout_masks(states, 2 * len(layers), config.hidden_dropout_prob * encoder.training))

    def added(block: Any, inputs: Tensor, residual: Tensor) -> Tensor:
        values, kept = _adapted(block.dense, inputs), next(dropouts)
        return block.LayerNorm(residual + values if kept is None else residual.addcmul(values, kept))

    for layer in layers:
        inputs, own = states.to(precision), layer.attention.self
        queries, keys, values = (
            _adapted(module, inputs).view(len(rows), length, config.num_attention_heads, -1).transpose(1, 2)
            for module in (own.query, own.key, own.value)
        )
        # On rows this short, the fused attention is several times slower on a CPU.
        scores = (queries * queries.shape[-1] ** -0.5) @ keys.contiguous().transpose(2, 3)
        attended = scores.add_(mask).softmax(dim=-1) @ values
        states = added(layer.attention.output, attended.transpose(1, 2).reshape(states.shape), states)
        hidden = functional.gelu(_adapted(layer.intermediate.dense, states.to(precision)))
        states = added(layer.output, hidden, states.float() if layer is layers[-1] else states)
    return states.view(len(rows), length, -1)


def _dropout_masks(states: Tensor, count: int, rate: float) -> Sequence[Tensor | None]:
    """Drawing random numbers is slow on a CPU, so the masks are one table read from different rows on."""
    if not rate:
        return [None] * count
    table = functional.dropout(states.new_ones(len(states) + count, states.shape[1]), rate)
    return [table[first : first + len(states)] for first in range(count)]
