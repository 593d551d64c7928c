"""DeepSpeech2: two convolutions, BiLSTM layers with sequence-wise batch norm, and a softmax.

Padding reaches no normalisation, convolution or backward LSTM, so a clip gives the same output alone or
in any batch.
"""

import math

from torch import Tensor, nn

from speechner.acoustic.settings import NetworkSettings
from speechner.training.sequences import SequenceNorm, read_backwards, real_frames, reversal_of

_CLIPPED_RELU_CEILING = 20.0


def time_stride(settings: NetworkSettings) -> int:
    return math.prod(stride for _, stride in settings.strides)


def _convolved(size: int, kernel: int, stride: int) -> int:
    return (size + 2 * (kernel // 2) - kernel) // stride + 1


def output_frames(frames: int, settings: NetworkSettings) -> int:
    for (_, kernel), (_, stride) in zip(settings.kernels, settings.strides, strict=True):
        frames = _convolved(frames, kernel, stride)
    return frames


class _Convolution(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int]) -> None:
        super().__init__()
        (bands, self.kernel), (band_stride, self.stride) = kernel, stride
        self.convolution = nn.Conv2d(
            inputs,
            outputs,
            (self.kernel, bands),
            (self.stride, band_stride),
            (self.kernel // 2, bands // 2),
            bias=False,
        )
        self.norm = SequenceNorm(outputs)

    def forward(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Takes and gives (clips, frames, channels, bands)."""
        outputs = self.convolution(inputs.transpose(1, 2)).transpose(1, 2)
        lengths = (lengths + 2 * (self.kernel // 2) - self.kernel) // self.stride + 1
        outputs = self.norm.over_frames(outputs, real_frames(lengths, outputs.shape[1]))
        return outputs.clamp(0, _CLIPPED_RELU_CEILING), lengths


class _Recurrent(nn.Module):
    """A BiLSTM whose directions are summed."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.norm = SequenceNorm(inputs)
        self.ahead = nn.LSTM(inputs, width, batch_first=True)
        self.behind = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, inputs: Tensor, real: Tensor, reversal: Tensor) -> Tensor:
        inputs = self.norm.over_frames(inputs, real)
        return self.ahead(inputs)[0] + read_backwards(self.behind, inputs, reversal)


class DeepSpeech2(nn.Module):
    def __init__(self, settings: NetworkSettings, bands: int, units: int, convolve: bool = True) -> None:
        super().__init__()
        self.residual = settings.residual
        self.convolutions = nn.ModuleList()
        channels = 1
        for kernel, stride in zip(settings.kernels, settings.strides, strict=True) if convolve else ():
            self.convolutions.append(_Convolution(channels, settings.channels, kernel, stride))
            channels, bands = settings.channels, _convolved(bands, kernel[0], stride[0])
        sizes = [channels * bands] + [settings.width] * (settings.layers - 1)
        self.recurrent = nn.ModuleList(_Recurrent(size, settings.width) for size in sizes)
        self.dropout = nn.Dropout(settings.dropout)
        self.norm = SequenceNorm(settings.width)
        self.softmax = nn.Linear(settings.width, units)

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Zero-padded (clips, frames, bands) to log-probabilities (clips, frames, units), with lengths."""
        hidden = features.unsqueeze(2)
        for convolution in self.convolutions:
            hidden, lengths = convolution(hidden, lengths)
        hidden = hidden.flatten(2)
        real, reversal = real_frames(lengths, hidden.shape[1]), reversal_of(lengths, hidden.shape[1])
        for index, layer in enumerate(self.recurrent):
            outputs = self.dropout(layer(hidden, real, reversal))
            hidden = hidden + outputs if self.residual and index else outputs
        return self.softmax(self.norm.over_frames(hidden, real)).float().log_softmax(dim=-1), lengths
