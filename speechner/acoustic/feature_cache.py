"""A costly front end's output for each clip, computed once and kept on disk for every epoch and phase."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from speechner import workers
from speechner.acoustic.clip_copies import Clip
from speechner.acoustic.examples import Example
from speechner.acoustic.model import AcousticModel
from speechner.progress import progress_bar
from speechner.storage.atomic import write_bytes
from speechner.storage.digests import digest_of
from speechner.training.batching import pack_by_size


@dataclass(frozen=True)
class FeatureCache:
    folder: Path

    @classmethod
    def filled(
        cls, parent: Path, model: AcousticModel, examples: Sequence[Example], joined: float | None = None
    ) -> "FeatureCache":
        """Up to `joined` seconds are encoded at once. A run that was stopped goes on with what is missing."""
        key = model.front_end.cache_key()
        assert key is not None
        padding = model.features.padding_seconds
        cache = cls(parent / digest_of([*key, *([joined] if joined else [])]))
        distinct = list({cache._path(example): example for example in examples}.values())
        sizes = [example.duration + 2 * (padding + model.frame_seconds) for example in distinct]
        groups = [[distinct[index] for index in group] for group in pack_by_size(sizes, joined or 0)]

        def encode(share: Sequence[Sequence[Example]]) -> Iterator[None]:
            with progress_bar("encoding", sum(map(len, share))) as advance:
                for group in share:
                    if not all(cache._path(example).exists() for example in group):
                        clips = [example.samples() for example in group]
                        outputs = model.joined_inputs(clips) if joined else map(model.inputs, clips)
                        for example, features in zip(group, outputs, strict=True):
                            cache._write(example, features)
                    yield advance(len(group))

        list(workers.in_shares(groups, encode))
        return cache

    def _write(self, example: Example, features: torch.Tensor) -> None:
        if not (path := self._path(example)).exists():
            np.save(content := io.BytesIO(), features.half().numpy())
            write_bytes(path, content.getvalue())

    def read(self, example: Example) -> torch.Tensor:
        return torch.from_numpy(np.load(self._path(example))).float()

    def _path(self, example: Example) -> Path:
        name = Clip(example.audio, example.offset, example.duration).digest()
        return self.folder / name[:2] / f"{name}.npy"
