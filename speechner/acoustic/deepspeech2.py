"""The head of an acoustic model, which is DeepSpeech2: two convolutions, BiLSTM layers and a softmax.

Padding reaches no normalisation, convolution or backward LSTM, so a clip gives the same output alone or
in any batch.
"""

import math
from typing import TypeVar

from torch import Tensor, nn

from speechner.acoustic.settings import NetworkSettings
from speechner.decoding.units import BLANK
from speechner.training.sequences import SequenceNorm, frame_mask, read_backwards, reversal_of

_CLIPPED_RELU_CEILING = 20.0
_FIRST_BLANK_ODDS = 5

_Size = TypeVar("_Size", int, Tensor)


def time_stride(settings: NetworkSettings) -> int:
    return math.prod(stride for _, stride in settings.strides)


def _convolved_size(size: _Size, kernel: int, stride: int) -> _Size:
    return (size + 2 * (kernel // 2) - kernel) // stride + 1


def output_frames(frames: int, settings: NetworkSettings) -> int:
    for (_, kernel), (_, stride) in zip(settings.kernels, settings.strides, strict=True):
        frames = _convolved_size(frames, kernel, stride)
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
        lengths = _convolved_size(lengths, self.kernel, self.stride)
        outputs = self.norm.normalise(outputs, frame_mask(lengths, outputs.shape[1]))
        return outputs.clamp(0, _CLIPPED_RELU_CEILING), lengths


class Recurrent(nn.Module):
    """A BiLSTM after batch norm. `ahead` runs forwards, `behind` backwards, and they are summed."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.norm = SequenceNorm(inputs)
        self.ahead = nn.LSTM(inputs, width, batch_first=True)
        self.behind = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor, reversal: Tensor) -> Tensor:
        ahead, behind = self.directions(inputs, mask, reversal)
        return ahead + behind

    def directions(self, inputs: Tensor, mask: Tensor, reversal: Tensor) -> tuple[Tensor, Tensor]:
        inputs = self.norm.normalise(inputs, mask)
        return self.ahead(inputs)[0], read_backwards(self.behind, inputs, reversal)


class TrainableEncoder(nn.Module):
    """The layers of a front end that learn with the head."""

    def encode_batch(self, inputs: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """From the front end's padded inputs to (clips, frames, width), with the lengths in frames."""
        raise NotImplementedError


class DeepSpeech2(nn.Module):
    """Reads frames of `bands` numbers, which `encoder` makes if there is one, and scores `units` units.

    The names and the order of the layers are those of saved models and checkpoints.
    """

    def __init__(
        self,
        settings: NetworkSettings,
        bands: int,
        units: int,
        convolve: bool = True,
        encoder: TrainableEncoder | None = None,
    ) -> None:
        super().__init__()
        self.residual = settings.residual
        self.convolutions = nn.ModuleList()
        channels = 1
        for kernel, stride in zip(settings.kernels, settings.strides, strict=True) if convolve else ():
            (band_kernel, _), (band_stride, _) = kernel, stride
            self.convolutions.append(_Convolution(channels, settings.channels, kernel, stride))
            channels, bands = settings.channels, _convolved_size(bands, band_kernel, band_stride)
        sizes = [channels * bands] + [settings.width] * (settings.layers - 1)
        self.recurrent = nn.ModuleList(Recurrent(size, settings.width) for size in sizes)
        self.dropout = nn.Dropout(settings.dropout)
        self.norm = SequenceNorm(settings.width)
        self.softmax = nn.Linear(settings.width, units)
        # Most frames are blank. The norm centres what this layer reads, so only the bias can say so, and it
        # moves slowly: left near zero, it stalls the training of some seeds.
        nn.init.constant_(self.softmax.bias[BLANK], math.log(_FIRST_BLANK_ODDS * units))
        self.encoder = encoder

    def forward(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Zero-padded (clips, frames, bands) to log-probabilities (clips, frames, units), with lengths."""
        if self.encoder is not None:
            features, lengths = self.encoder.encode_batch(features, lengths)
        hidden = features.unsqueeze(2)
        for convolution in self.convolutions:
            hidden, lengths = convolution(hidden, lengths)
        hidden = hidden.flatten(2)
        mask, reversal = frame_mask(lengths, hidden.shape[1]), reversal_of(lengths, hidden.shape[1])
        for index, layer in enumerate(self.recurrent):
            outputs = self.dropout(layer(hidden, mask, reversal))
            hidden = hidden + outputs if self.residual and index else outputs
        return self.softmax(self.norm.normalise(hidden, mask)).float().log_softmax(dim=-1), lengths
