"""Layers over padded sequences, which padding does not reach."""

from typing import Any

import torch
from torch import Tensor, nn

from speechner import workers


def real_frames(lengths: Tensor, frames: int) -> Tensor:
    return torch.arange(frames, device=lengths.device) < lengths[:, None]


def reversal_of(lengths: Tensor, frames: int) -> Tensor:
    """The order of the flattened frames that turns each sequence round, and leaves its padding last."""
    steps = torch.arange(frames, device=lengths.device)
    starts = frames * torch.arange(len(lengths), device=lengths.device)[:, None]
    return (starts + torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)).flatten()


def turned_round(frames: Tensor, reversal: Tensor) -> Tensor:
    return frames.flatten(0, 1).index_select(0, reversal).view(frames.shape)


def read_backwards(layer: nn.RNNBase, inputs: Tensor, reversal: Tensor) -> Tensor:
    """Reversing each sequence in place is much faster than packing."""
    return turned_round(layer(turned_round(inputs, reversal))[0], reversal)


def sum_over_workers(values: Tensor) -> Tensor:
    total = values.detach().clone()
    torch.distributed.all_reduce(total, group=workers.group_for(values.device.type))
    return total


class _SharedSum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        return sum_over_workers(values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return sum_over_workers(gradient)


class SequenceNorm(nn.BatchNorm1d):
    """Batch norm over the real frames of (clips, frames, channels, ...). Padding comes out as zeros."""

    running_mean: Tensor
    running_var: Tensor
    momentum: float

    def over_frames(self, inputs: Tensor, real: Tensor) -> Tensor:
        flat = inputs.flatten(0, 1)
        rows = real.flatten().nonzero().squeeze(1)
        normalise = self._across_workers if self.training and workers.count() > 1 else self
        normalised = normalise(flat.index_select(0, rows))
        return normalised.new_zeros(flat.shape).index_copy(0, rows, normalised).view(inputs.shape)

    def _across_workers(self, frames: Tensor) -> Tensor:
        """With the whole batch's statistics. torch's SyncBatchNorm does not run on a CPU."""
        values = frames.float().movedim(1, -1)
        rows = values.reshape(-1, self.num_features)
        own = [rows.sum(0), rows.square().sum(0), rows.new_full((self.num_features,), len(rows))]
        total, squares, size = _SharedSum.apply(torch.stack(own).double())
        mean = total / size
        variance = (squares / size - mean.square()).clamp_min(0)
        with torch.no_grad():
            self.running_mean.lerp_(mean.float(), self.momentum)
            self.running_var.lerp_((variance * size / (size - 1)).float(), self.momentum)
        scale = self.weight * (variance.float() + self.eps).rsqrt()
        return ((values - mean.float()) * scale + self.bias).movedim(-1, 1).to(frames.dtype)
