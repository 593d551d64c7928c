"""Parakeet on a GPU: the publisher's own weights in 16 bits, run by Transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import ParakeetForTDT

from speechner.recognisers.parakeet.network import Transducer


class TorchNetwork(Transducer):
    batch_seconds = 600.0

    def __init__(self, folder: Path, device: str) -> None:
        super().__init__(folder)
        self._device = torch.device(device)
        if self._device.type == "cuda" and not torch.cuda.is_available():
            raise RuntimeError("this PyTorch has no CUDA support, or the driver is too old for it")
        self._model = ParakeetForTDT.from_pretrained(folder).eval()
        if self._device.type == "cuda":
            # The small decoder stays in 32 bits, since it decides between close pieces.
            native_bfloat16 = torch.cuda.get_device_capability(self._device) >= (8, 0)
            self._model.encoder.to(torch.bfloat16 if native_bfloat16 else torch.float16)
        self._model.to(self._device)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)

    @torch.inference_mode()
    def encode(self, features: Sequence[np.ndarray]) -> list[np.ndarray]:
        padded = pad_sequence([self._tensor(each) for each in features], batch_first=True)
        mask = self._tensor(np.arange(padded.shape[1]) < np.array([[len(each)] for each in features]))
        output = self._model.encoder(padded.to(self._model.encoder.dtype), attention_mask=mask)
        frames = self._model.encoder_projector(output.last_hidden_state.float()).cpu().numpy()
        return [own[:count] for own, count in zip(frames, output.attention_mask.sum(1).tolist(), strict=True)]

    @torch.inference_mode()
    def predict(self, pieces: np.ndarray, states: np.ndarray) -> Sequence[np.ndarray]:
        decoder = self._model.decoder
        layers = self._tensor(states).view(len(states), -1, decoder.lstm.hidden_size).transpose(0, 1)
        output, after = decoder.lstm(
            decoder.embedding(self._tensor(pieces))[:, None], layers.contiguous().chunk(2)
        )
        predicted, state = (
            decoder.decoder_projector(output[:, 0]),
            torch.cat(after).transpose(0, 1).flatten(1),
        )
        return predicted.cpu().numpy(), state.cpu().numpy()

    @torch.inference_mode()
    def join(self, summed: np.ndarray) -> Sequence[np.ndarray]:
        logits = self._model.joint.head(self._tensor(summed).relu())
        return [part.log_softmax(1).cpu().numpy() for part in logits.tensor_split([-len(self.durations)], 1)]
