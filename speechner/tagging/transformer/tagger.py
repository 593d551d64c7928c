"""The transformer tagger: LoRA adapters and three heads over a pretrained encoder.

A model folder holds only the adapters and heads. To tag, they are merged into the encoder once, cached,
and run by CTranslate2, which starts in a second and needs no torch.
"""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from speechner.annotation.transcript import Transcript
from speechner.storage.conversion import convert_apart
from speechner.storage.model_folder import reading_model, writing_model
from speechner.storage.pretrained import cached_folder, fetch
from speechner.storage.runtime import check_device, started
from speechner.tagging.transformer.heads import Heads
from speechner.tagging.transformer.subwords import SubwordReader
from speechner.tagging.transformer.tag_sets import TagSet
from speechner.training.batching import pack_by_size

log = logging.getLogger(__name__)

KIND = "transformer"
_WEIGHTS = "weights.safetensors"
_BATCH_SUBWORDS = 2048

# From rows of subword numbers to (rows, subwords, width).
Encode = Callable[[list[list[int]]], np.ndarray]


def predict(
    transcripts: Sequence[Transcript], reader: SubwordReader, encode: Encode, heads: Heads
) -> list[Transcript]:
    """The heads see each transcript whole, so an entity across the edge of a window is found once."""
    by_transcript = [reader.windows(transcript.tokens) for transcript in transcripts]
    windows = [window for own in by_transcript for window in own]
    vectors: dict[int, np.ndarray] = {}
    for batch in pack_by_size([len(window.ids) for window in windows], _BATCH_SUBWORDS):
        for index, states in zip(batch, encode([windows[index].ids for index in batch]), strict=True):
            vectors[index] = states[windows[index].positions].astype(np.float32)
    in_order = map(vectors.pop, range(len(windows)))
    return [
        heads.tree(transcript, np.concatenate([next(in_order) for _ in own]) if own else np.zeros(0))
        for transcript, own in zip(transcripts, by_transcript, strict=True)
    ]


class TransformerTagger:
    """`description` has `encoder`, `precision_on_cpu`, `languages`, `labels` and each level's `tags`."""

    def __init__(
        self, description: Mapping[str, Any], weights: Mapping[str, np.ndarray], device: str = "auto"
    ) -> None:
        self.description = {
            key: description[key] for key in ("encoder", "precision_on_cpu", "languages", "labels", "tags")
        }
        self.languages: Sequence[str] = description["languages"]
        self.device = check_device(device)
        self.weights = dict(weights)
        self._heads = Heads([TagSet(tags, description["labels"]) for tags in description["tags"]], weights)

    @property
    def shape(self) -> dict[str, Any]:
        """The settings that a tagger trained from this one must keep."""
        rank = next(len(value) for name, value in self.weights.items() if name.endswith(".down"))
        return {
            "encoder": self.description["encoder"],
            "rank": rank,
            "head_width": len(self.weights["heads.0.hidden.bias"]),
        }

    def tag(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        if not any(transcript.words for transcript in transcripts):
            return [transcript.with_entities(()) for transcript in transcripts]
        return predict(transcripts, self._reader, self._encode, self._heads)

    def prepare(self) -> Path:
        """The cache's folder for the encoder with the adapters merged in, which is made the first time."""
        encoder, precision = self.description["encoder"], self.description["precision_on_cpu"]
        adapters = save(self.weights)

        def build(target: Path) -> None:
            source = fetch(encoder)
            log.info("Merging the tagger into %s; this happens once", encoder)
            with tempfile.TemporaryDirectory() as scratch:
                (path := Path(scratch) / _WEIGHTS).write_bytes(adapters)
                convert_apart(
                    encoder,
                    Path(__file__).with_name("encoder_conversion.py"),
                    source,
                    path,
                    precision,
                    target,
                )
            (target / "tokenizer.json").write_bytes((source / "tokenizer.json").read_bytes())

        return cached_folder(
            f"taggers/{sha256(adapters + encoder.encode()).hexdigest()[:16]}-{precision}", build
        )

    @cached_property
    def _folder(self) -> Path:
        return self.prepare()

    @cached_property
    def _reader(self) -> SubwordReader:
        return SubwordReader(self._folder)

    @cached_property
    def _encoder(self) -> Any:
        import ctranslate2

        def start(device: str, index: int, precision: str, threads: int) -> Any:
            encoder = ctranslate2.Encoder(
                str(self._folder), device, device_index=index, compute_type=precision, intra_threads=threads
            )
            encoder.forward_batch([[0]])
            return encoder

        return started("the tagger", self._folder, self.device, self.description["precision_on_cpu"], start)

    def _encode(self, rows: list[list[int]]) -> np.ndarray:
        import ctranslate2

        states = self._encoder.forward_batch(rows).last_hidden_state
        return np.array(states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))

    def save(self, folder: Path) -> None:
        with writing_model(folder, KIND, **self.description) as staging:
            (staging / _WEIGHTS).write_bytes(save(self.weights))

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> TransformerTagger:
        with reading_model(folder) as description:
            return cls(description, load((folder / _WEIGHTS).read_bytes()), device)
