"""The transformer tagger: LoRA adapters and three heads over a pretrained encoder.

A model folder holds only the adapters and heads. To tag, they are merged into the encoder once, and the
result is cached in a form that runs without torch.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from speechner.annotation.transcript import Transcript
from speechner.storage.model_folder import reading_model, writing_model
from speechner.storage.runtime import check_device
from speechner.tagging.transformer.encoder_cache import Encode, EncoderCache, OpenEncoder
from speechner.tagging.transformer.heads import Heads
from speechner.tagging.transformer.possessives import rejoined, split_possessives
from speechner.tagging.transformer.subwords import SubwordReader
from speechner.tagging.transformer.tag_sets import TagSet
from speechner.training.batching import pack_by_size

KIND = "transformer"
# What a description may hold besides, and a tagger hands on to those trained from it.
OPTIONS = ("splits_possessives", "rules")
_WEIGHTS = "weights.safetensors"
_BATCH_SUBWORDS = 2048


def predict(
    transcripts: Sequence[Transcript], reader: SubwordReader, encode: Encode, heads: Heads
) -> list[Transcript]:
    """The heads see each transcript whole, so an entity across the edge of a window is found once."""
    return list(map(heads.tree, transcripts, _word_vectors(transcripts, reader, encode)))


def _word_vectors(
    transcripts: Sequence[Transcript], reader: SubwordReader, encode: Encode
) -> Iterator[np.ndarray]:
    by_transcript = [reader.windows(transcript.tokens) for transcript in transcripts]
    windows = [window for own in by_transcript for window in own]
    vectors: dict[int, np.ndarray] = {}
    for batch in pack_by_size([len(window.ids) for window in windows], _BATCH_SUBWORDS):
        for index, states in zip(batch, encode([windows[index].ids for index in batch]), strict=True):
            vectors[index] = states[windows[index].positions].astype(np.float32)
    in_order = map(vectors.pop, range(len(windows)))
    return (np.concatenate([next(in_order) for _ in own]) if own else np.zeros(0) for own in by_transcript)


class TransformerTagger:
    """`description` has `encoder`, `precision_on_cpu`, `languages`, `labels` and each level's `tags`.

    With `splits_possessives`, a name may end before the `'s` of a word, which is then cut there.
    With `rules`, a system follows the tagger with the rules for identifiers and personal details.
    """

    def __init__(
        self, description: Mapping[str, Any], weights: Mapping[str, np.ndarray], device: str = "auto"
    ) -> None:
        self.description = {
            key: description[key] for key in ("encoder", "precision_on_cpu", "languages", "labels", "tags")
        } | {key: description[key] for key in OPTIONS if key in description}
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
        """Each transcript with a predicted tree in place of its own. Everything else that it holds stays."""
        if not any(transcript.words for transcript in transcripts):
            return [transcript.with_entities(()) for transcript in transcripts]
        read = list(map(self.as_read, transcripts))
        found = predict(read, self._encoder.reader, self._encoder.encode, self._heads)
        return list(map(rejoined, found, transcripts))

    def as_read(self, transcript: Transcript) -> Transcript:
        """With the words that the heads label."""
        return split_possessives(transcript) if self.description.get("splits_possessives") else transcript

    def vectors(self, transcripts: Sequence[Transcript]) -> list[np.ndarray]:
        """The encoder's vector for each word of each transcript."""
        return list(_word_vectors(transcripts, self._encoder.reader, self._encoder.encode))

    def prepare(self) -> Path:
        """Fetch the encoder and merge the adapters into it, unless the cache already holds the result.

        Returns the cache's folder. Raises `SpeechnerError` if the encoder cannot be fetched or converted.
        """
        return self._cache.folder_for(self.device)

    @cached_property
    def _cache(self) -> EncoderCache:
        # Taggers that differ only in their heads share one encoder in the cache.
        adapters = {name: value for name, value in self.weights.items() if name.startswith("encoder.")}
        return EncoderCache(self.description["encoder"], adapters, self.description["precision_on_cpu"])

    @cached_property
    def _encoder(self) -> OpenEncoder:
        return self._cache.open(self.device)

    def save(self, folder: Path) -> None:
        with writing_model(folder, KIND, **self.description) as staging:
            (staging / _WEIGHTS).write_bytes(save(self.weights))

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> TransformerTagger:
        with reading_model(folder) as description:
            return cls(description, load((folder / _WEIGHTS).read_bytes()), device)
