"""Masks and layers for padded sequences, whose results do not depend on the padding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from speechner import workers


def pad_features(clips: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The sequences padded with zeros into one batch, and their lengths."""
    padded = nn.utils.rnn.pad_sequence(list(clips), batch_first=True)
    return padded, torch.tensor([len(clip) for clip in clips])


def frame_mask(lengths: Tensor, frames: int) -> Tensor:
    """A (sequences, frames) mask that is true inside each sequence, and false on its padding."""
    return torch.arange(frames, device=lengths.device) < lengths[:, None]


def reversal_of(lengths: Tensor, frames: int) -> Tensor:
    """The order of the flattened frames that reverses each sequence, and leaves its padding last."""
    steps = torch.arange(frames, device=lengths.device)
    starts = frames * torch.arange(len(lengths), device=lengths.device)[:, None]
    return (starts + torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)).flatten()


def reverse_sequences(frames: Tensor, reversal: Tensor) -> Tensor:
    """Reverse each padded sequence of a batch. `reversal` comes from `reversal_of`."""
    return frames.flatten(0, 1).index_select(0, reversal).view(frames.shape)


def read_backwards(layer: nn.RNNBase, inputs: Tensor, reversal: Tensor) -> Tensor:
    """Run `layer` from the end of each sequence to its start. This is much faster than packing."""
    return reverse_sequences(layer(reverse_sequences(inputs, reversal))[0], reversal)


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
    """Sequence-wise batch norm of (clips, frames, channels, ...), whose statistics leave out the padding."""

    running_mean: Tensor
    running_var: Tensor
    momentum: float

    def normalise(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """`mask` comes from `frame_mask`. Padding comes out as zeros."""
        flat = inputs.flatten(0, 1)
        rows = mask.flatten().nonzero().squeeze(1)
        norm = self._across_workers if self.training and workers.count() > 1 else self
        normalised = norm(flat.index_select(0, rows))
        return normalised.new_zeros(flat.shape).index_copy(0, rows, normalised).view(inputs.shape)

    def over_frames(self, inputs: Tensor, real: Tensor) -> Tensor:
        """The earlier name of `normalise`."""
        return self.normalise(inputs, real)

    def _across_workers(self, frames: Tensor) -> Tensor:
        """Normalise with the statistics of all workers. torch's SyncBatchNorm does not run on a CPU."""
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
