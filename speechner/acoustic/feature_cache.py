"""A frozen encoder's output for each clip, computed once and kept on disk for every epoch and phase."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch

from speechner import workers
from speechner.acoustic.model import AcousticModel
from speechner.progress import progress_bar
from speechner.storage.atomic import write_bytes
from speechner.storage.digests import digest_of, file_state

if TYPE_CHECKING:
    from speechner.acoustic.examples import Example


@dataclass(frozen=True)
class FeatureCache:
    folder: Path

    @classmethod
    def filled(cls, parent: Path, model: AcousticModel, examples: Sequence["Example"]) -> "FeatureCache":
        """A run that was stopped goes on with the clips that are missing."""
        assert model.encoder is not None
        shaping = model.encoder.model_dump(include={"name", "layers", "stride"})
        cache = cls(parent / digest_of([shaping, model.features.padding_seconds]))

        def encode(share: Sequence["Example"]) -> Iterator[None]:
            with progress_bar("encoding", len(share)) as advance:
                for example in share:
                    if not (path := cache._path(example)).exists():
                        np.save(content := io.BytesIO(), model.inputs(example.samples()).half().numpy())
                        write_bytes(path, content.getvalue())
                    yield advance(1)

        list(
            workers.in_shares(list({cache._path(example): example for example in examples}.values()), encode)
        )
        return cache

    def read(self, example: "Example") -> torch.Tensor:
        return torch.from_numpy(np.load(self._path(example))).float()

    def _path(self, example: "Example") -> Path:
        name = digest_of([*file_state(example.audio.resolve()), example.offset, example.duration])
        return self.folder / name[:2] / f"{name}.npy"
